// Kernels that never read threadIdx.y, launched with several rows: whatever counts threads still counts them all.
#include "../check.h"

__global__ void reverse(const u32 *in, u32 *out) {
  __shared__ u32 tile[40];
  tile[threadIdx.x] = in[threadIdx.x] + blockDim.y;
  __syncthreads();
  out[threadIdx.x] = tile[39 - threadIdx.x];
}
__global__ void count_by_atomics(u32 *out) { atomicAdd(&out[threadIdx.x], 1); }
__global__ void count_by_barrier(u32 *out) { out[threadIdx.x] = __syncthreads_count(threadIdx.x < 5); }
__global__ void mark_lanes(u32 *out) {
  u32 lane;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  out[lane] = 1;
}

int main() {
  Buf<u32> in = random_buf(40), reversed(40), added(40), counted(40), marked(32);
  reverse<<<1, dim3(40, 3, 2)>>>(in.d, reversed.d);
  count_by_atomics<<<1, dim3(40, 3, 2)>>>(added.d);
  count_by_barrier<<<1, dim3(40, 3, 2)>>>(counted.d);
  mark_lanes<<<1, dim3(8, 3)>>>(marked.d);
  reversed.down(), added.down(), counted.down(), marked.down();
  for (int i = 0; i < 40; i++) {
    EQ(reversed[i], in[39 - i] + 3, i);
    EQ(added[i], 6u, i);
    EQ(counted[i], 30u, i);
  }
  for (int i = 0; i < 32; i++) EQ(marked[i], i < 24 ? 1u : 0u, i);
  return pass();
}
