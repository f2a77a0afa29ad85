// Grid barriers order the blocks of a launch, also while the same kernel runs in another stream.
#include "../check.h"
#include <cooperative_groups.h>
namespace cg = cooperative_groups;

const int THREADS = 40, ROUNDS = 5;

__global__ void rotate(u32* values) {
  cg::grid_group grid = cg::this_grid();
  for (int round = 0; round < ROUNDS; round++) {
    u32 next = values[(grid.thread_rank() + THREADS + 1) % grid.size()];
    grid.sync();
    values[grid.thread_rank()] = next;
    cg::sync(grid);
  }
}

int main() {
  const u32 blocks[2] = {2, 3};
  Buf<u32> values[2] = {Buf<u32>(blocks[0] * THREADS), Buf<u32>(blocks[1] * THREADS)};
  for (auto& v : values) {
    for (u32 i = 0; i < v.n; i++) v[i] = i;
    v.up();
  }
  for (int k = 0; k < 2; k++) {
    cudaStream_t stream;
    CU(cudaStreamCreate(&stream));
    void* args[] = {&values[k].d};
    for (int again = 0; again < 2; again++) CU(cudaLaunchCooperativeKernel((void*)rotate, blocks[k], THREADS, args, 0, stream));
  }
  for (auto& v : values) {
    v.down();
    for (u32 i = 0; i < v.n; i++) EQ(v[i], (i + 2 * ROUNDS * (THREADS + 1)) % v.n, i);
  }
  return pass();
}
