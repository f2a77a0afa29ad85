// The host may watch a counter that a running kernel raises for it.
#include "../check.h"

__global__ void work(int *progress) {
  if (threadIdx.x == 0) atomicAdd_system(progress, 1);
}

int main() {
  int *progress;
  cudaMallocHost(&progress, sizeof(int));
  *progress = 0;
  work<<<8, 64>>>(progress);
  while (*(volatile int *)progress < 8) {}
  cudaDeviceSynchronize();
  EQ(*progress, 8, 0);
  return pass();
}
