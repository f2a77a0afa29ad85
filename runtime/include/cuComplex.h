/* Complex numbers as pairs, for the host and the device. */
#ifndef CU_COMPLEX_H_
#define CU_COMPLEX_H_

#include "vector_types.h"

#include <math.h>

typedef float2 cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef cuFloatComplex cuComplex;

#define __KCC_FUNCTION static __inline__ __host__ __device__
#define __KCC_COMPLEX(C, T, f)                                                                          \
    __KCC_FUNCTION C make_##C(T real, T imaginary) {                                                    \
        C z = {real, imaginary};                                                                        \
        return z;                                                                                       \
    }                                                                                                   \
    __KCC_FUNCTION T cuCreal##f(C z) { return z.x; }                                                    \
    __KCC_FUNCTION T cuCimag##f(C z) { return z.y; }                                                    \
    __KCC_FUNCTION T cuCabs##f(C z) { return hypot##f(z.x, z.y); }                                      \
    __KCC_FUNCTION C cuConj##f(C z) { return make_##C(z.x, -z.y); }                                     \
    __KCC_FUNCTION C cuCadd##f(C a, C b) { return make_##C(a.x + b.x, a.y + b.y); }                     \
    __KCC_FUNCTION C cuCsub##f(C a, C b) { return make_##C(a.x - b.x, a.y - b.y); }                     \
    __KCC_FUNCTION C cuCmul##f(C a, C b) { return make_##C(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
    __KCC_FUNCTION C cuCfma##f(C a, C b, C c) { return cuCadd##f(cuCmul##f(a, b), c); }                 \
    /* The divisor is scaled first, so that its square stays in range. */                               \
    __KCC_FUNCTION C cuCdiv##f(C a, C b) {                                                              \
        T scale = fmax##f(fabs##f(b.x), fabs##f(b.y));                                                  \
        C unit = make_##C(b.x / scale, -b.y / scale);                                                   \
        C product = cuCmul##f(make_##C(a.x / scale, a.y / scale), unit);                                \
        T square = unit.x * unit.x + unit.y * unit.y;                                                   \
        return make_##C(product.x / square, product.y / square);                                        \
    }
__KCC_COMPLEX(cuFloatComplex, float, f)
__KCC_COMPLEX(cuDoubleComplex, double, )

__KCC_FUNCTION cuComplex make_cuComplex(float real, float imaginary) { return make_cuFloatComplex(real, imaginary); }
__KCC_FUNCTION cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) { return make_cuDoubleComplex(z.x, z.y); }
__KCC_FUNCTION cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
    return make_cuFloatComplex((float)z.x, (float)z.y);
}
#undef __KCC_COMPLEX
#undef __KCC_FUNCTION

#endif
