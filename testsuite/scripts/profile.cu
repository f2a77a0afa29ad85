// Counts that are worked out by hand. `profile.sh` compares each line's `COUNTS` with the JSON report.
#include <cooperative_groups.h>
#include <cstdio>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

struct alignas(8) Pair { float a, b; };
struct Big { int words[40]; };
__constant__ float table[64];
__device__ float variable[32];

// One warp, unless the launch in `main` says otherwise.
__global__ void coalescing(const float* in, float* out, int n) {
  int t = threadIdx.x;
  out[t] = in[t];  // COUNTS global_load_requests=1 global_load_sectors=4 global_store_sectors=4 bytes_moved=256
  out[t + 32] = in[t + 33];  // COUNTS global_load_sectors=5 global_load_least_sectors=4
  out[t + 64] = in[2 * t];  // COUNTS global_load_sectors=8 global_load_bytes=128
  out[t + 96] = in[t * n];  // COUNTS global_load_sectors=32 global_load_least_sectors=4
  out[t + 128] = in[7];  // COUNTS global_load_sectors=1 global_load_bytes=4 global_load_threads=32
  variable[31 - t] = in[t ^ 9];  // COUNTS global_load_sectors=4 global_store_sectors=4
}

__global__ void widths(void* in, void* out) {
  int t = threadIdx.x;
  ((char*)out)[t] = ((char*)in)[t];  // COUNTS global_load_requests=1 global_load_sectors=1
  ((short*)out)[t] = ((short*)in)[t];  // COUNTS global_load_requests=1 global_store_sectors=2
  ((double*)out)[t] = ((double*)in)[t];  // COUNTS global_load_requests=1 global_load_sectors=8
  ((float4*)out)[t] = ((float4*)in)[t];  // COUNTS global_load_requests=1 global_load_sectors=16 global_store_requests=1
  ((float3*)out)[t] = ((float3*)in)[t];  // COUNTS global_load_requests=3 global_load_sectors=36 global_store_requests=3
  ((uchar4*)out)[t] = ((uchar4*)in)[t];  // COUNTS global_load_requests=1 global_store_sectors=4
  ((uchar3*)out)[t] = ((uchar3*)in)[t];  // COUNTS global_load_requests=3 global_store_sectors=9
  ((double4*)out)[t] = ((double4*)in)[t];  // COUNTS global_load_requests=2 global_load_sectors=64
  ((Big*)out)[t] = ((Big*)in)[t];  // COUNTS global_load_requests=40 global_store_sectors=1280
  float4 v = __ldg((float4*)in + t);  // COUNTS global_load_requests=1 global_load_sectors=16
  ((Pair*)out)[t] = {v.x + v.y, v.z};  // COUNTS global_store_requests=1 global_store_sectors=8 flops=32
  ((float*)out)[t + 64] = ((Pair*)in)[t].a * ((Pair*)in)[t].b;  // COUNTS global_load_requests=1 global_load_sectors=8
  ((uchar4*)out)[t] = make_uchar4(t, 1, 2, t);  // COUNTS global_store_requests=1
  asm volatile("st.global.v4.u32 [%0], {%1, %1, %1, %1};" ::"l"((int4*)out + t), "r"(t));  // COUNTS global_store_requests=1
}

__global__ void banks(float* out) {
  __shared__ alignas(16) float s[2048];
  int t = threadIdx.x;
  for (int i = t; i < 2048; i += 32) s[i] = i;  // COUNTS shared_store_requests=64 shared_store_conflicts=0
  __syncthreads();  // COUNTS barriers=1
  float x = s[2 * t];  // COUNTS shared_load_passes=2 shared_load_conflicts=1
  x += s[3 * t];  // COUNTS shared_load_conflicts=0
  x += s[32 * t];  // COUNTS shared_load_conflicts=31
  x += s[32 * (t / 8)];  // COUNTS shared_load_conflicts=3
  x += s[5];  // COUNTS shared_load_passes=1
  x += ((char*)s)[t];  // COUNTS shared_load_passes=1
  x += ((double*)s)[t];  // COUNTS shared_load_passes=2 shared_load_conflicts=0
  x += ((double*)s)[2 * t];  // COUNTS shared_load_passes=4 shared_load_conflicts=2
  ((float4*)out)[t + 8] = ((float4*)s)[t];  // COUNTS shared_load_requests=1 shared_load_passes=4 shared_load_conflicts=0
  x += table[3];  // COUNTS constant_load_addresses=1
  x += table[t % 4];  // COUNTS constant_load_requests=1 constant_load_addresses=4
  out[t] = x;
}

__global__ void control(const float* in, float* out, int n) {
  int t = threadIdx.x;
  if (t % 2)  // COUNTS branches=1 divergent_branches=1
    out[t] = in[t];  // COUNTS global_load_requests=1 global_load_threads=16 global_load_sectors=4 global_load_least_sectors=2
  else
    out[t + 32] = 0;
  out[t + 64] = 1;  // COUNTS global_store_requests=1
  for (int i = 0; i < t; i++)
    out[i * 32 + t] = 2;  // COUNTS global_store_requests=31 global_store_threads=496
  // A thread that skips a turn waits for the others, and does not run ahead.
  for (int i = 0; i < n; i++) {
    if ((i + t) % 2) continue;  // COUNTS divergent_branches=32
    out[i * 32 + t] = 3;  // COUNTS global_store_requests=32 global_store_threads=512
  }
  if (t >= 8) return;
  out[t] = 4;  // COUNTS global_store_requests=1 global_store_sectors=1
}

__global__ void optimized(const float* __restrict__ in, float* __restrict__ out, int n) {
  int t = threadIdx.x;
  float own[8] = {1, 2, 3};
  own[n % 8] = in[t] * in[t];  // COUNTS global_load_requests=1 global_store_requests=0 fp32_mul=32
  for (int i = 0; i < n; i++)
    out[i * 32 + t] = in[t + 32] * i + 1;  // COUNTS global_load_requests=1 global_store_requests=32 fp32_fma=1024 flops=2048
  out[t] = expf(own[t % 8]);  // COUNTS fp32_special=32 flops=32 branches=0 global_load_requests=0
  out[t + 32] = in[t + 64] / 3.1;  // COUNTS fp64_special=32
}

__global__ void atomics(int* bins) {
  __shared__ int near[8];
  int t = threadIdx.x;
  atomicAdd(bins, 1);  // COUNTS global_reduction_requests=1 global_reduction_collisions=31
  bins[32 + t] = atomicAdd(bins + t % 16, 1);  // COUNTS global_atomic_collisions=16 global_atomic_sectors=2
  atomicExch(near + t % 8, t);  // COUNTS shared_atomic_collisions=24
}

// One pointer leads into three spaces.
__global__ void generic(float* out, int n) {
  __shared__ float s[32];
  float own[4] = {};
  int t = threadIdx.x;
  float* p = t < 8 ? out + t : t < 24 ? s + t : own + n % 4;
  *p = t;  // COUNTS global_store_threads=8 global_store_sectors=1 shared_store_threads=16
  out[t + 32] = own[0];
}

// Two blocks of 16 x 5 threads: each has two warps of two rows, and one of one row.
__global__ void rows(const float* in, float* out) {
  int i = threadIdx.y * 64 + threadIdx.x;
  out[blockIdx.x * 512 + i] = in[i];  // COUNTS global_load_requests=6 global_load_sectors=20 global_load_threads=160
  __syncthreads();  // COUNTS barriers=6
}

// One block of 5 x 3 x 3 threads: warps of 32 and 13.
__global__ void box(float* out) {
  out[(threadIdx.z * 3 + threadIdx.y) * 5 + threadIdx.x] = 1;  // COUNTS global_store_requests=2 global_store_sectors=6
}

__device__ float descend(const float* in, int depth) {
  if (depth == 0) return 0;
  return descend(in + 32, depth - 1) * *in;  // COUNTS global_load_requests=3 global_load_sectors=12
}
__global__ void recursive(const float* in, float* out, int depth) { out[threadIdx.x] = descend(in + threadIdx.x, depth); }

// Threads at different depths are in different calls, and meet again once those have returned.
__device__ float find(const float* in, int depth) {
  if (depth == 0) return *in;  // COUNTS global_load_requests=4 global_load_sectors=16
  return find(in + 32, depth - 1) + 1;
}
__global__ void uneven(const float* in, float* out) {
  int t = threadIdx.x;
  float found = t < 31 ? find(in + t, t % 4) : 0;
  out[t] = found;  // COUNTS global_store_requests=1
}

// What kcc does in its own way counts as what a GPU does in its place, or not at all.
__device__ const float weights[32] = {1, 2, 3};
__global__ void library(float4* in, float* out, __half2* sums) {
  __shared__ float4 tile[64];
  int t = threadIdx.x;
  float s, c;
  sincosf(weights[t], &s, &c);  // COUNTS flops=64 branches=0 global_load_sectors=4 constant_load_requests=0
  sincospif(s, out + t, &s);  // COUNTS fp32_special=64 flops=64 global_store_requests=1
  out[t + 32] = ldexpf(s, t);  // COUNTS fp32_special=32 fp64_mul=0
  out[t + 64] = roundf(c);  // COUNTS fp32_special=32 fp32_add=0
  atomicAdd(sums, __half2{});  // COUNTS global_reduction_requests=1 global_reduction_collisions=31 branches=0 flops=0
  out[t] = __half2float(atomicAdd(&sums[t].x, __half{}));  // COUNTS global_atomic_requests=1 global_atomic_bytes=64
  __pipeline_memcpy_async(tile + t, in + t, 16);  // COUNTS global_load_requests=1 shared_store_requests=1 shared_store_conflicts=0
  unsigned to = __cvta_generic_to_shared(tile + 32 + t);
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(in + 32 + t));  // COUNTS shared_store_requests=1
  cooperative_groups::this_grid().sync();  // COUNTS barriers=2 global_load_requests=0 global_atomic_requests=0 branches=0
  out[t] = tile[63 - t].x + tile[t].y;
}

// The threads that spin must not starve the one that holds the lock.
__global__ void locked(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {}
  *(volatile int*)total += 1;  // COUNTS global_store_threads=32
  __threadfence();
  atomicExch(lock, 0);
}

// Where a thread stores depends on the order of the blocks.
__global__ void compact(int* next, int* out) {
  if (threadIdx.x % (2 + blockIdx.x % 5) == 0) out[atomicAdd(next, 1)] = 1;  // </code><script>alert("&")</script>
}

int main() {
  float *in, *out;
  cudaMalloc(&in, 1 << 20), cudaMalloc(&out, 1 << 20), cudaMemset(in, 0, 1 << 20);
  coalescing<<<1, 32>>>(in, out, 32);
  widths<<<1, 32>>>(in, out);
  banks<<<1, 32>>>(out);
  control<<<1, 32>>>(in, out, 32);
  optimized<<<1, 32>>>(in, out, 32);
  generic<<<1, 32>>>(out, 32);
  rows<<<2, dim3(16, 5)>>>(in, out);
  box<<<1, dim3(5, 3, 3)>>>(out);
  recursive<<<1, 32>>>(in, out, 3);
  uneven<<<1, 32>>>(in, out);
  library<<<1, 32>>>((float4*)in, out, (__half2*)out + 256);
  locked<<<1, 32>>>((int*)in + 1, (int*)out);
  compact<<<1000, 128>>>((int*)in, (int*)out);
  // The report waits for this launch.
  atomics<<<1, 32>>>((int*)in);
}
