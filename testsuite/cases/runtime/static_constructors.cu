// The constructors of static objects can launch kernels and reach device variables.
#include "../check.h"

__device__ int value;
__global__ void twice() { value *= 2; }

static struct Early {
  int result;
  Early() : result(21) {
    CU(cudaMemcpyToSymbol(value, &result, sizeof result));
    twice<<<1, 1>>>();
    CU(cudaMemcpyFromSymbol(&result, value, sizeof result));
  }
} early;

int main() {
  EQ(early.result, 42, 0);
  return pass();
}
