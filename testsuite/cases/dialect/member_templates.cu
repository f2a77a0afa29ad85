// nvcc takes a member template of a dependent object without the keyword "template".
#include "../check.h"

struct Scale {
  template <int N> __device__ int operator()(int x) const { return N * x; }
  template <int N> __device__ int plus(int x) const { return N + x; }
  template <int N> __device__ int minus(int x) const { return x - N; }
};

// Clang reports only the first of these.
template <class F> __device__ int either(F f, int x) {
  if (x < 0) return f.plus<1>(x);
  else if (x > 9) return f.plus<2>(x);
  else return f.minus<3>(x + 5);
}

// Of two templates that fit equally well, the one without a pack is chosen.
#define DECLARE_KINDS \
  template <class... Types> __host__ __device__ int kind() { return 1; } \
  template <class Type> __host__ __device__ int kind() { return 2; }
DECLARE_KINDS

template <class F> __global__ void apply(F f, int* out) { *out = f.operator()<3>(either(f, 5)); }

int main() {
  Buf<int> out(1);
  apply<<<1, 1>>>(Scale(), out.d);
  out.down();
  EQ(out[0], 21, 0);
  EQ(kind<int>(), 2, 1);
  EQ((kind<int, int>()), 1, 2);
  return pass();
}
