// A __managed__ variable is one object on both sides, with its initial value and one address.
#include "../check.h"

__managed__ int count = 5;
__device__ __managed__ double table[3] = {1, 2, 3};
namespace inner { static __managed__ int* pointer; }

__global__ void update(int* alias) {
  atomicAdd(&count, 1);
  atomicAdd(alias, 10);
  table[threadIdx.x] *= 2;
  if (threadIdx.x == 0) inner::pointer = &count;
}

int main() {
  EQ(count, 5, 0);
  table[1] = 20;
  update<<<1, 3>>>(&count);
  CU(cudaDeviceSynchronize());
  EQ(count, 38, 0);
  EQ(table[0] + table[1] + table[2], 48., 0);
  CHECK(inner::pointer == &count, 0);
  int copy;
  CU(cudaMemcpyFromSymbol(&copy, count, sizeof copy));
  EQ(copy, 38, 0);
  return pass();
}
