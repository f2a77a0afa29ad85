// A long chain of blocks that each wait for the one before, and a short one in which each waits for the one after.
#include "../check.h"

__global__ void chain(volatile u32* ready, u32* sums, int step) {
  int other = blockIdx.x + step;
  if (threadIdx.x != 0) return;
  u32 sum = 0;
  if (other >= 0 && other < gridDim.x) {
    while (!ready[other]) {}
    __threadfence();
    sum = sums[other];
  }
  sums[blockIdx.x] = sum + 1;
  __threadfence();
  ready[blockIdx.x] = 1;
}

int main() {
  for (int step = -1; step <= 1; step += 2) {
    int blocks = step < 0 ? 100000 : 320;
    Buf<u32> ready(blocks), sums(blocks);
    chain<<<blocks, 32>>>(ready.d, sums.d, step);
    sums.down();
    for (int b = 0; b < blocks; b++) EQ(sums[b], (u32)(step < 0 ? b + 1 : blocks - b), b);
  }
  return pass();
}
