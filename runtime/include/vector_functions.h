/* make_char1 to make_double4. */
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#define __KCC_DEFINE_MAKER(V, parameters, ...)                    \
    static __inline__ __host__ __device__ V make_##V parameters { \
        V vector = {__VA_ARGS__};                                 \
        return vector;                                            \
    }
#define __KCC_DEFINE_MAKERS(name, T)                       \
    __KCC_DEFINE_MAKER(name##1, (T x), x)                  \
    __KCC_DEFINE_MAKER(name##2, (T x, T y), x, y)          \
    __KCC_DEFINE_MAKER(name##3, (T x, T y, T z), x, y, z)  \
    __KCC_DEFINE_MAKER(name##4, (T x, T y, T z, T w), x, y, z, w)
__KCC_VECTOR_FAMILIES(__KCC_DEFINE_MAKERS)
#undef __KCC_DEFINE_MAKERS
#undef __KCC_DEFINE_MAKER

#endif
