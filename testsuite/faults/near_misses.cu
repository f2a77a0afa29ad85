// Faults that look much like correct code, each beside the correct code that it looks like.
// args: -O2
#include <cstdio>
#include <cuda_runtime.h>

__device__ unsigned tickets[4];

template <bool has_fence> __global__ void volatile_results(volatile int* parts, int* total) {
  parts[blockIdx.x] = blockIdx.x;
  if (has_fence) __threadfence();
  if (atomicInc(&tickets[has_fence], gridDim.x) == gridDim.x - 1) *total = parts[0] + parts[1];
}

// A fence orders only what its own thread has written or waited for.
template <bool has_barrier> __global__ void one_fence_for_all(int* parts, int* total) {
  parts[blockIdx.x * 64 + threadIdx.x] = 1;
  if (has_barrier) __syncthreads();
  if (threadIdx.x != 63) return;
  __threadfence();
  if (atomicInc(&tickets[2 + has_barrier], gridDim.x) == gridDim.x - 1) *total = parts[0];
}

struct Fields {
  unsigned low : 3, middle : 5, high : 24;
};
__global__ void bits(const int* unset, const int* set, Fields* fields, int* out) {
  Fields own;
  own.middle = 0;
  if (own.middle == 0) fields->middle = 9;
  if (unset[0] & 4) out[0] = 1;
  int any;
  for (int i = 0; i < 4; i++) any |= set[i];
  out[1] = any;
  int before = set[0] + unset[1];
  out[2] = before - unset[2];
  int best;
  if (set[0] > 5) best = 1;
  out[3] = best + 1;
}

// Only the first half of the tile is ever set. These reads can race with nothing, so most are checked in place.
__global__ void quiet_reads(int* out, int offset, int stride) {
  __shared__ int tile[64];
  if (threadIdx.x < 32) tile[threadIdx.x] = 1;
  __syncthreads();
  int sum = tile[threadIdx.x % 32];
  sum += tile[threadIdx.x % 32 + offset];
  sum += tile[threadIdx.x % 3 * stride];
  out[threadIdx.x] = sum;
}

__global__ void gather(const int* from, int* to, int stride) { to[threadIdx.x] = from[threadIdx.x * stride % 61]; }

__global__ void publish(int* result) {
  __threadfence();
  *result = 1;
}

int main(int count, char**) {
  int *parts, *total, *unset, *table, *managed;
  Fields* fields;
  cudaMalloc(&parts, 512), cudaMalloc(&total, 256), cudaMalloc(&unset, 16), cudaMalloc(&table, 256), cudaMalloc(&fields, 4);
  cudaMallocManaged(&managed, 4);
  volatile_results<true><<<2, 1>>>(parts, total);
  volatile_results<false><<<2, 1>>>(parts, total);
  one_fence_for_all<true><<<2, 64>>>(parts, total);
  one_fence_for_all<false><<<2, 64>>>(parts, total);
  bits<<<1, 1>>>(unset, parts, fields, total);
  quiet_reads<<<1, 64>>>(total, 0, 3);
  quiet_reads<<<1, 64>>>(total, 1, 3);
  quiet_reads<<<1, 64>>>(total, 0, 33);

  // The gather reads the words below 61, and no others.
  cudaStream_t first, second;
  cudaStreamCreate(&first), cudaStreamCreate(&second);
  cudaMemset(table, 0, 256);
  gather<<<1, 64, 0, first>>>(table, total, 7);
  cudaMemsetAsync(table + 61, 0, 12, second);
  cudaMemsetAsync(table + 60, 0, 4, second);
  cudaDeviceSynchronize();

  publish<<<1, 1>>>(managed);
  int early = *managed;
  cudaDeviceSynchronize();
  for (int i = 0; i < 100 * count; i++) parts[i] = 0;
  return early == 2;
}
