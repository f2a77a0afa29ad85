// Ways for a thread to end that are not taken leave barriers alone, and one that is taken in a callee counts as an exit.
#include "../check.h"
#undef NDEBUG
#include <assert.h>
const int N = 64, ROUNDS = 3, STAYING = 10;
__global__ void checked(int* out) {
  __shared__ int s[N];
  int t = threadIdx.x;
  if (out[t] < 0)
    for (;;) ((volatile int*)out)[t] = 0;
  for (int round = 0; round < ROUNDS; round++) {
    assert(out[t] >= 0);
    s[t] = t + round;
    __syncthreads();
    if (s[N - 1 - t] < 0) __trap();
    out[t] += s[N - 1 - t];
    __syncthreads();
  }
}
__device__ __noinline__ void leave_if(bool leaves) {
  if (leaves) asm volatile("exit;");
}
__global__ void thinned(int* out) {
  leave_if(threadIdx.x >= STAYING);
  out[threadIdx.x] = __syncthreads_count(1);
}
int main() {
  Buf<int> sums(N), counts(N);
  checked<<<1, N>>>(sums.d);
  thinned<<<1, N>>>(counts.d);
  sums.down(), counts.down();
  for (int t = 0; t < N; t++) {
    EQ(sums[t], ROUNDS * (N - 1 - t) + ROUNDS * (ROUNDS - 1) / 2, t);
    EQ(counts[t], t < STAYING ? STAYING : 0, t);
  }
  return pass();
}
