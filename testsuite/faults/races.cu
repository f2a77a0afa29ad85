// Data races, within a warp, within a block and between blocks.
#include <cuda_runtime.h>

__global__ void no_barrier_after_write(int* out) {
  __shared__ int s[64];
  s[threadIdx.x] = 0;
  __syncthreads();
  s[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = s[63 - threadIdx.x];
}

__global__ void no_barrier_after_read(int* out) {
  __shared__ int s;
  if (threadIdx.x == 0) s = 1;
  __syncthreads();
  out[threadIdx.x] = s;
  if (threadIdx.x == 0) s = 2;
}

__global__ void warp_is_not_block(int* out) {
  __shared__ int s[64];
  s[threadIdx.x] = 1;
  __syncwarp();
  out[threadIdx.x] = s[threadIdx.x ^ 1];
  if (threadIdx.x == 32) out[32] = s[0];
}

__global__ void half_a_warp(int* a) {
  a[threadIdx.x] = 1;
  __syncwarp(threadIdx.x < 16 ? 0xffffu : 0xffff0000u);
  int near = a[threadIdx.x ^ 1];
  a[32 + threadIdx.x] = near + a[threadIdx.x ^ 16];
}

__global__ void plain_increment(int* a) { *a += 1; }
__global__ void same_slots(int* a) { a[threadIdx.x] = blockIdx.x; }

__global__ void neighbouring_blocks(int* a) {
  a[blockIdx.x] = 1;
  __syncthreads();
  a[8 + blockIdx.x] = a[1 - blockIdx.x];
}

__global__ void read_while_counting(int* a) {
  atomicAdd(a, 1);
  if (blockIdx.x == 1) a[1] = *a;
}

__global__ void flag_without_fence(int* a, volatile int* flag) {
  if (blockIdx.x == 0) a[0] = 5, *flag = 1;
  if (blockIdx.x == 1) {
    while (!*flag) {}
    a[1] = a[0];
  }
}

__global__ void bytes(char* a) { a[threadIdx.x / 2] = threadIdx.x; }

int main() {
  int* a;
  cudaMalloc(&a, 256);
  no_barrier_after_write<<<1, 64>>>(a);
  no_barrier_after_read<<<1, 2>>>(a);
  warp_is_not_block<<<1, 64>>>(a);
  half_a_warp<<<1, 32>>>(a);
  plain_increment<<<1, 2>>>(a);
  same_slots<<<dim3(2, 1), dim3(4)>>>(a);
  neighbouring_blocks<<<2, 1>>>(a);
  read_while_counting<<<2, 1>>>(a);
  cudaMemset(a, 0, 256);
  flag_without_fence<<<2, 1>>>(a, a + 8);
  bytes<<<1, 2>>>((char*)a);
}
