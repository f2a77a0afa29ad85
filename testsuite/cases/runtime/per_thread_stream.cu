// With a default stream for each thread, launches in it do not wait for the other blocking streams.
// args: --default-stream per-thread
#include "../check.h"

__global__ void await(volatile int* flag) { while (!*flag) {} }
__global__ void raise_flag(volatile int* flag) { *flag = 1; }

int main() {
  Buf<int> flag(1);
  cudaStream_t other;
  CU(cudaStreamCreate(&other));
  await<<<1, 1, 0, other>>>(flag.d);
  CU(cudaMemsetAsync(flag.d, 0, sizeof(int)));
  raise_flag<<<1, 1>>>(flag.d);
  CU(cudaStreamSynchronize(cudaStreamPerThread));
  CU(cudaStreamSynchronize(other));
  flag.down();
  EQ(flag[0], 1, 0);
  return pass();
}
