// The math functions, as compiled, stay within CUDA's bounds of the C library's results in a wider format.
// An argument sets the number of samples, for the figures in docs/math.md.
#include "../check.h"
#include <limits>
#include <type_traits>

// A formula of x and y, the bounds for floats and doubles, and how far from 0 most arguments lie.
#define FUNCTIONS(X) \
  X(exp(x), 2, 1, 750) X(exp2(x), 2, 1, 1100) X(exp10(x), 2, 1, 330) X(expm1(x), 1, 1, 100) \
  X(log(x), 1, 1, 4) X(log2(x), 1, 1, 4) X(log10(x), 2, 1, 4) X(log1p(x), 1, 1, 4) X(pow(x, y), 4, 2, 2000) \
  X(sin(x), 2, 2, 70000) X(cos(x), 2, 2, 70000) X(tan(x), 4, 2, 70000) \
  X(asin(x), 2, 2, 1) X(acos(x), 2, 2, 1) X(atan(x), 2, 2, 8) X(atan2(x, y), 3, 2, 8) \
  X(sinh(x), 3, 2, 720) X(cosh(x), 2, 1, 720) X(tanh(x), 2, 1, 10) \
  X(asinh(x), 3, 3, 10) X(acosh(x), 4, 3, 10) X(atanh(x), 3, 2, 1) \
  X(erf(x), 2, 2, 5) X(erfc(x), 4, 5, 28) X(normcdf(x), 5, 5, 40) X(tgamma(x), 5, 10, 180) X(lgamma(fabs(x)), 6, 4, 20) \
  X(rsqrt(x), 2, 1, 4) X(cbrt(x), 1, 1, 100) X(hypot(x, y), 3, 2, 4) X(fmod(x, y), 0, 0, 1e6) X(round(x), 0, 0, 100)

namespace reference {
long double exp10(long double x) { return exp10l(x); }
long double rsqrt(long double x) { return 1 / sqrtl(x); }
long double normcdf(long double x) {
  long double t = -x * sqrtl(0.5L), rest = fmal(x, x / 2, -t * t) - fmal(t, t, -t * t);
  return erfcl(t) / 2 * (fabsl(x) < 100 && x < -1 ? 1 - rest : 1);
}
}  // namespace reference

template <class T, class Function> __global__ void evaluate(const T* in, T* out, Function function) {
  int g = blockIdx.x * blockDim.x + threadIdx.x;
  out[g] = function(in[2 * g], in[2 * g + 1]);
}

// Any bits at all, or a number within `reach` of 0 or near 1.
template <class T> T sample(double reach) {
  u64 bits = (u64)rnd() << 32 | rnd();
  T any;
  memcpy(&any, &bits, sizeof any);
  double unit = ldexp((double)(long long)bits, -63);
  u32 choice = rnd() % 8;
  return choice == 0 ? any : choice == 1 ? 1 + ldexp(unit, -(int)(rnd() % 8)) : ldexp(unit * reach, choice < 4 ? 0 : -(int)(rnd() % 16));
}

template <class T> long long ordinal(T x) {
  std::conditional_t<sizeof x == 4, int, long long> bits;
  T magnitude = fabs(x);
  memcpy(&bits, &magnitude, sizeof x);
  return x < 0 ? -bits : bits;
}

// Gives the largest error, in units in the last place of the exact result.
template <class T, class Function, class Reference>
double measure(const char* name, int samples, int bound, double reach, Function function, Reference reference) {
  using Limits = std::numeric_limits<T>;
  static Buf<T> in(2 * samples), out(samples);
  for (int i = 0; i < 2 * samples; i++) in[i] = sample<T>(reach);
  in.up();
  evaluate<<<samples / 128, 128>>>(in.d, out.d, function);
  out.down();
  double worst = 0;
  for (int i = 0; i < samples; i++) {
    long double exact = reference(in[2 * i], in[2 * i + 1]);
    T got = out[i], want = exact;
    if (isnan(want) ? !isnan(got) : signbit(got) != signbit(want) || llabs(ordinal(got) - ordinal(want)) > bound)
      FAIL("%s of %a and %a is %a, not within %d ulp of %a", name, in[2 * i], in[2 * i + 1], got, bound, want);
    int exponent = ilogbl(fmaxl(fabsl(exact), Limits::min()));
    if (isfinite(got) && isfinite(want)) worst = fmax(worst, (double)ldexpl(fabsl(got - exact), Limits::digits - 1 - exponent));
  }
  return worst;
}

int main(int argc, char** argv) {
  int samples = (argc > 1 ? atoi(argv[1]) : 4096) / 128 * 128;
#define MEASURE(T, formula, bound, reach) \
  measure<T>(#formula, samples, bound, reach, [] __device__(T x, T y) { return formula; }, [](long double x, long double y) { \
    using reference::exp10, reference::normcdf, reference::rsqrt; \
    return formula; \
  })
#define ROW(formula, single, twice, reach) \
  printf("%-16s %.2f", #formula, MEASURE(float, formula, single, reach)); \
  printf(" %.2f\n", MEASURE(double, formula, twice, reach));
  FUNCTIONS(ROW)
  return pass();
}
