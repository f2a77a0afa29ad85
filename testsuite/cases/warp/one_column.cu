// Kernels that count their threads along y, in blocks of one column and in others.
#include "../check.h"
#include <initializer_list>

const int N = 256;

__global__ void scale(const int* in, int* out) {
  int i = blockIdx.x * blockDim.y + threadIdx.y;
  out[i] = 3 * in[i];
}

// Recursion keeps this from being inlined.
__device__ int own_place(int depth) { return depth ? own_place(depth - 1) + own_place(0) : threadIdx.x * 1000 + threadIdx.y; }

__global__ void ask_callee(const int* in, int* out) {
  int i = blockIdx.x * blockDim.y + threadIdx.y;
  if (threadIdx.x == 0) out[i] = in[i] + own_place(gridDim.y);
}

// The first thread takes a lock for its block, and each warp's lanes add up their elements.
__global__ void sum_under_lock(const int* in, int* lock, int* total) {
  __shared__ int of_block;
  if (threadIdx.x + threadIdx.y == 0) {
    while (atomicCAS(lock, 0, 1)) {}
    of_block = 0;
  }
  __syncthreads();
  int sum = 0;
  for (int i = blockIdx.x * blockDim.y + threadIdx.y; i < N; i += gridDim.x * blockDim.y) sum += in[i];
  for (int gap = 16; gap > 0; gap /= 2) sum += __shfl_down_sync(~0u, sum, gap);
  if ((threadIdx.y * blockDim.x + threadIdx.x) % 32 == 0) atomicAdd(&of_block, sum);
  __syncthreads();
  if (threadIdx.x + threadIdx.y == 0) {
    atomicAdd(total, of_block);
    atomicExch(lock, 0);
  }
}

int main() {
  auto in = random_buf<int>(N, 1000);
  int total = 0;
  for (int i = 0; i < N; i++) total += in[i];
  for (dim3 block : {dim3(1, 64), dim3(1, 16), dim3(2, 32)}) {
    Buf<int> out(N), state(2);
    if (block.x == 1) {
      scale<<<N / block.y, block>>>(in.d, out.d);
      out.down();
      for (int i = 0; i < N; i++) EQ(out[i], 3 * in[i], i);
    }
    ask_callee<<<N / block.y, block>>>(in.d, out.d);
    out.down();
    for (int i = 0; i < N; i++) EQ(out[i], in[i] + 2 * int(i % block.y), i);
    if (block.y < 32) continue;
    sum_under_lock<<<2, block>>>(in.d, state.d, state.d + 1);
    state.down();
    EQ(state[1], total * int(block.x), block.y);
  }
  return pass();
}
