// args: --expt-relaxed-constexpr
// Host code gets the best overload, even if that is a constexpr function for the device.
#include "../check.h"

__host__ __device__ int kind(int) { return 1; }
__device__ constexpr int kind(double) { return 2; }

__global__ void ask(int* out) { *out = kind(1.5); }

int main() {
  Buf<int> out(1);
  ask<<<1, 1>>>(out.d);
  out.down();
  EQ(out[0], 2, 0);
  EQ(kind(1.5), 2, 1);
  return pass();
}
