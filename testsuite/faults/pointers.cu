// Pointers that are misaligned, freed or the host's, and shared memory that nothing has written.
#include <cuda_runtime.h>
#include <stdlib.h>

int on_host[4];

__global__ void odd_address(char* a) { *(int*)(a + 1) = 1; }
__global__ void loose_vector(float* a, float4* out) { *out = *(float4*)(a + 2); }
__global__ void stale(int* a) { a[2] = 1; }
__global__ void stale_and_large(int* a, int* out) { *out = a[1000]; }
__global__ void from_malloc(int* a) { a[0] = 1; }
__global__ void from_a_global(int* a, int* out) { *out = a[1]; }

__global__ void freed_on_device() {
  int* p = (int*)malloc(16);
  free(p);
  *p = 1;
  free(p);
  free(p + 1);
}

__global__ void half_filled(int* out, int fill) {
  __shared__ int s[32];
  if (threadIdx.x < 16 || blockIdx.x < fill) s[threadIdx.x] = 1;
  __syncthreads();
  out[blockIdx.x * 32 + threadIdx.x] = s[threadIdx.x];
}

__global__ void never_zeroed() {
  __shared__ int count;
  atomicAdd(&count, 1);
}

__global__ void whole_vectors(long* a, long* out) {
  asm volatile("st.volatile.global.v2.u64 [%0], {%1, %1};" ::"l"(a + 2), "l"(7L));
  asm volatile("ld.volatile.global.v2.u64 {%0, %1}, [%2];" : "=l"(out[0]), "=l"(out[1]) : "l"(a + 2));
}

int main() {
  int *a, *out, *gone, *large;
  cudaMalloc(&a, 256);
  cudaMalloc(&out, 256);
  odd_address<<<1, 1>>>((char*)a);
  loose_vector<<<1, 1>>>((float*)a, (float4*)out);
  cudaMalloc(&gone, 64);
  stale<<<1, 1>>>(gone);
  cudaFree(gone);
  cudaMalloc(&a, 64);
  stale<<<1, 1>>>(gone);
  cudaMalloc(&large, 4 << 20);
  cudaFree(large);
  stale_and_large<<<1, 1>>>(large, out);
  from_malloc<<<1, 1>>>((int*)malloc(16));
  from_a_global<<<1, 1>>>(on_host, out);
  freed_on_device<<<1, 1>>>();
  // What the first block leaves in shared memory is of no use to the second.
  half_filled<<<2, 32>>>(out, 1);
  never_zeroed<<<1, 4>>>();
  cudaMalloc(&a, 24);
  whole_vectors<<<1, 1>>>((long*)a, (long*)out);
}
