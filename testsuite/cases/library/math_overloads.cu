// Each function of <cmath> has a device overload for floats, which gives what its twin with the suffix f gives.
#include "../check.h"
#include <cmath>

#define UNARY(X) \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) X(erfc) X(exp) X(exp2) \
  X(expm1) X(fabs) X(floor) X(ilogb) X(lgamma) X(llrint) X(llround) X(log) X(log10) X(log1p) X(log2) X(logb) X(lrint) \
  X(lround) X(nearbyint) X(rint) X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) X(trunc)
#define BINARY(X) X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
#define OTHERS(X) \
  X(fma, x, y, y) X(frexp, x, &n) X(ldexp, x, 3) X(modf, x, &whole) X(remquo, x, y, &n) X(scalbn, x, 3) X(scalbln, x, 3L)
#define OF_X(name) EACH(name, x)
#define OF_X_AND_Y(name) EACH(name, x, y)
#define ALL UNARY(OF_X) BINARY(OF_X_AND_Y) OTHERS(EACH)

const int ROOM = 256;

__global__ void evaluate(float y, double* out) {
  float x = 0.75f + threadIdx.x, whole;
  int n;
  out += threadIdx.x * ROOM;
#define EACH(name, ...) *out++ = name(__VA_ARGS__), *out++ = std::name(__VA_ARGS__), *out++ = name##f(__VA_ARGS__);
  ALL
#undef EACH
}

int main() {
  Buf<double> out(2 * ROOM);
  float y = 0.3f, whole;
  int n;
  evaluate<<<1, 2>>>(y, out.d);
  out.down();
  for (int t = 0; t < 2; t++) {
    float x = 0.75f + t;
    double *got = &out[t * ROOM], want;
#define EACH(name, ...) \
  want = name##f(__VA_ARGS__); \
  if (isnan(want) ? !isnan(got[0]) || !isnan(got[1]) || !isnan(got[2]) \
                  : got[0] != got[2] || got[1] != got[2] || !(fabs(got[2] - want) <= 1e-6 * fabs(want))) \
    FAIL("%s of %g gives %a, %a and %a, not %a", #name, x, got[0], got[1], got[2], want); \
  got += 3;
    ALL
  }
  return pass();
}
