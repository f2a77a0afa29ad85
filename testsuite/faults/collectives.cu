// Barriers that not all threads reach, and warp operations with the wrong mask.
#include <cuda_runtime.h>

__global__ void two_barriers() {
  if (threadIdx.x < 40)
    __syncthreads();
  else
    __syncthreads();
}

__global__ void around_a_barrier(int* out) {
  if (threadIdx.x < 16) __syncthreads();
  out[threadIdx.x] = 1;
}

__global__ void uneven_loop(int* out, int n) {
  for (int i = threadIdx.x; i < n; i += blockDim.x) __syncthreads();
  out[threadIdx.x] = 1;
}

__global__ void not_a_member(int* out) { out[threadIdx.x] = __shfl_sync(0xffff, 1, 0); }
__global__ void masks_differ(int* out) { out[threadIdx.x] = __ballot_sync(threadIdx.x < 16 ? 0xffff : ~0u, 1); }

__global__ void around_a_shuffle(int* out) {
  int v = threadIdx.x;
  if (threadIdx.x < 16) v = __shfl_xor_sync(~0u, v, 1);
  out[threadIdx.x] = v;
}

__global__ void stuck() {
  if (threadIdx.x < 16) __syncwarp();
  __syncthreads();
}

int main() {
  int* out;
  cudaMalloc(&out, 256);
  two_barriers<<<1, 64>>>();
  around_a_barrier<<<1, 64>>>(out);
  uneven_loop<<<1, 64>>>(out, 100);
  not_a_member<<<1, 32>>>(out);
  masks_differ<<<1, 32>>>(out);
  around_a_shuffle<<<1, 32>>>(out);
  stuck<<<1, 64>>>();
}
