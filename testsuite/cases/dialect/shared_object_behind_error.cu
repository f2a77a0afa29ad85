// Clang reports this __shared__ object only once it accepts the call in main, which is in nvcc's dialect too.
#include "../check.h"

template <class T> struct Total {
  T value;
  __device__ Total() : value(-1) {}
};

template <class T> __global__ void sum(T* out) {
#pragma nv_diag_suppress static_var_with_dynamic_init
  __shared__ Total<T> total;
  if (threadIdx.x == 0) total.value = 0;
  __syncthreads();
  atomicAdd(&total.value, T(threadIdx.x));
  __syncthreads();
  if (threadIdx.x == 0) *out = total.value;
}

template <class T> struct Launcher {
  static void run(T* out) { sum<T><<<1, 64>>>(out); }
};

template <class... Ts> int launcher() { return 0; }
template <class T> Launcher<T> launcher() { return {}; }

int main() {
  Buf<int> out(1);
  launcher<int>().run(out.d);
  out.down();
  EQ(out[0], 64 * 63 / 2, 0);
  return pass();
}
