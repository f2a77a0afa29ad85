/* A 16-bit floating-point type and its pair, with all their functions. cuda_fp16.h and cuda_bf16.h include this after
   naming the types (__KCC_ONE, __KCC_TWO, and each with _RAW), the format, and how function names spell the type.

   A float has more than twice the digits of either format, so an operation in float, rounded again, is right. */

#include "narrow_format.h"

struct __KCC_ONE {
    typedef __KCC_FORMAT __format;
    unsigned short __x;

    __KCC_ONE() = default;
    __KCC_BOTH constexpr __KCC_ONE(const __KCC_ONE_RAW &__raw) : __x(__raw.x) {}
    __KCC_BOTH operator __KCC_ONE_RAW() const volatile { return __KCC_ONE_RAW{__x}; }
    /* Templates, so that the type stays trivially copyable and plain assignments are not ambiguous. */
    __KCC_FALLBACK __KCC_BOTH __KCC_ONE(const volatile __KCC_ONE &__other) : __x(__other.__x) {}
    __KCC_FALLBACK __KCC_BOTH void operator=(const __KCC_ONE &__other) volatile { __x = __other.__x; }

#ifndef __KCC_NO_CONVERSIONS
    __KCC_BOTH __KCC_ONE(float __number) : __x(__KCC_FORMAT::__nearest(__number)) {}
    __KCC_BOTH __KCC_ONE(double __number) : __x(__KCC_FORMAT::__nearest(__number)) {}
#define __KCC_FROM(T) \
    __KCC_BOTH __KCC_ONE(T __number) : __x(__KCC_FORMAT::__nearest(__kcc::__for_rounding(__number))) {}
    __KCC_FROM(int)
    __KCC_FROM(unsigned)
    __KCC_FROM(long)
    __KCC_FROM(unsigned long)
    __KCC_FROM(long long)
    __KCC_FROM(unsigned long long)
#undef __KCC_FROM
    /* From the other 16-bit type. */
    template <class _Other, class _Format = typename _Other::__format,
              class = typename __kcc::__only_if<(int)_Format::__unit != (int)__format::__unit>::__type>
    explicit __KCC_BOTH __KCC_ONE(const _Other &__other) : __x(__format::__nearest(_Format::__widen(__other.__x))) {}
    __KCC_BOTH operator float() const { return __KCC_FORMAT::__widen(__x); }
    template <class _Tp, class = typename __kcc::__integer<_Tp>::__type> __KCC_BOTH operator _Tp() const {
        return __kcc::__to_integer<_Tp>(__KCC_FORMAT::__widen(__x), __kcc::__to_zero);
    }
#endif
};

struct __align__(4) __KCC_TWO {
    __KCC_ONE x, y;

    __KCC_TWO() = default;
    __KCC_BOTH constexpr __KCC_TWO(const __KCC_ONE &__low, const __KCC_ONE &__high) : x(__low), y(__high) {}
    __KCC_BOTH constexpr __KCC_TWO(const __KCC_TWO_RAW &__raw) : x(__KCC_ONE_RAW{__raw.x}), y(__KCC_ONE_RAW{__raw.y}) {}
    __KCC_BOTH operator __KCC_TWO_RAW() const { return __KCC_TWO_RAW{x.__x, y.__x}; }
};

#define __KCC_OF_BITS __KCC_NAME(__ushort_as_, )
#define __KCC_WIDEN __KCC_NAME(__, 2float)
#define __KCC_NARROW __KCC_NAME(__float2, )

/* Conversions */

__KCC_BOTH __KCC_ONE __KCC_OF_BITS(unsigned short __bits) { return __KCC_ONE_RAW{__bits}; }
__KCC_BOTH __KCC_ONE __KCC_NAME(__short_as_, )(short __bits) { return __KCC_OF_BITS((unsigned short)__bits); }
__KCC_BOTH unsigned short __KCC_NAME(__, _as_ushort)(__KCC_ONE __a) { return __a.__x; }
__KCC_BOTH short __KCC_NAME(__, _as_short)(__KCC_ONE __a) { return (short)__a.__x; }
__KCC_BOTH float __KCC_WIDEN(__KCC_ONE __a) { return __KCC_FORMAT::__widen(__a.__x); }
__KCC_BOTH __KCC_ONE __KCC_NARROW(float __number) { return __KCC_OF_BITS(__KCC_FORMAT::__nearest(__number)); }
__KCC_BOTH __KCC_ONE __KCC_NAME(__double2, )(double __number) {
    return __KCC_OF_BITS(__KCC_FORMAT::__nearest(__number));
}

#define __KCC_INTEGER(name, T, suffix, mode)                                                        \
    __KCC_BOTH T __KCC_NAME(__, 2##name##suffix)(__KCC_ONE __a) {                                   \
        return __kcc::__to_integer<T>(__KCC_WIDEN(__a), __kcc::mode);                               \
    }                                                                                               \
    __KCC_BOTH __KCC_ONE __KCC_NAME(__##name##2, suffix)(T __value) {                               \
        return __KCC_OF_BITS(__KCC_FORMAT::__rounded(__kcc::__for_rounding(__value), __kcc::mode)); \
    }
#define __KCC_ROUNDING(suffix, mode)                                          \
    __KCC_BOTH __KCC_ONE __KCC_NAME(__float2, suffix)(float __number) {       \
        return __KCC_OF_BITS(__KCC_FORMAT::__rounded(__number, __kcc::mode)); \
    }                                                                         \
    __KCC_INTEGER(short, short, suffix, mode)                                 \
    __KCC_INTEGER(ushort, unsigned short, suffix, mode)                       \
    __KCC_INTEGER(int, int, suffix, mode)                                     \
    __KCC_INTEGER(uint, unsigned, suffix, mode)                               \
    __KCC_INTEGER(ll, long long, suffix, mode)                                \
    __KCC_INTEGER(ull, unsigned long long, suffix, mode)
__KCC_ROUNDING(_rn, __to_nearest)
__KCC_ROUNDING(_rz, __to_zero)
__KCC_ROUNDING(_ru, __to_higher)
__KCC_ROUNDING(_rd, __to_lower)
#undef __KCC_ROUNDING
#undef __KCC_INTEGER
__KCC_BOTH signed char __KCC_NAME(__, 2char_rz)(__KCC_ONE __a) {
    return __kcc::__to_integer<signed char>(__KCC_WIDEN(__a), __kcc::__to_zero);
}
__KCC_BOTH unsigned char __KCC_NAME(__, 2uchar_rz)(__KCC_ONE __a) {
    return __kcc::__to_integer<unsigned char>(__KCC_WIDEN(__a), __kcc::__to_zero);
}

/* Pairs */

__KCC_BOTH __KCC_TWO __KCC_NAME(make_, 2)(__KCC_ONE __low, __KCC_ONE __high) { return {__low, __high}; }
__KCC_BOTH __KCC_TWO __KCC_NAME(__halves2, 2)(__KCC_ONE __low, __KCC_ONE __high) { return {__low, __high}; }
__KCC_BOTH __KCC_TWO __KCC_SPLAT(__KCC_ONE __a) { return {__a, __a}; }
__KCC_BOTH __KCC_TWO __KCC_NAME(__floats2, 2_rn)(float __low, float __high) {
    return {__KCC_NARROW(__low), __KCC_NARROW(__high)};
}
__KCC_BOTH __KCC_TWO __KCC_NAME(__float2, 2_rn)(float __number) { return __KCC_SPLAT(__KCC_NARROW(__number)); }
__KCC_BOTH __KCC_TWO __KCC_NAME(__float22, 2_rn)(float2 __a) { return {__KCC_NARROW(__a.x), __KCC_NARROW(__a.y)}; }
__KCC_BOTH float2 __KCC_NAME(__, 22float2)(__KCC_TWO __a) { return {__KCC_WIDEN(__a.x), __KCC_WIDEN(__a.y)}; }
__KCC_BOTH float __low2float(__KCC_TWO __a) { return __KCC_WIDEN(__a.x); }
__KCC_BOTH float __high2float(__KCC_TWO __a) { return __KCC_WIDEN(__a.y); }
__KCC_BOTH __KCC_ONE __KCC_NAME(__low2, )(__KCC_TWO __a) { return __a.x; }
__KCC_BOTH __KCC_ONE __KCC_NAME(__high2, )(__KCC_TWO __a) { return __a.y; }
__KCC_BOTH __KCC_TWO __KCC_NAME(__low2, 2)(__KCC_TWO __a) { return {__a.x, __a.x}; }
__KCC_BOTH __KCC_TWO __KCC_NAME(__high2, 2)(__KCC_TWO __a) { return {__a.y, __a.y}; }
__KCC_BOTH __KCC_TWO __KCC_NAME(__lows2, 2)(__KCC_TWO __a, __KCC_TWO __b) { return {__a.x, __b.x}; }
__KCC_BOTH __KCC_TWO __KCC_NAME(__highs2, 2)(__KCC_TWO __a, __KCC_TWO __b) { return {__a.y, __b.y}; }
__KCC_BOTH __KCC_TWO __lowhigh2highlow(__KCC_TWO __a) { return {__a.y, __a.x}; }

/* Arithmetic. Each of these defines a function of a, b and c, and the same for each element of pairs. */

#define __KCC_UNARY(side, one, two, result)              \
    side __KCC_ONE one(__KCC_ONE __a) { return result; } \
    side __KCC_TWO two(__KCC_TWO __a) { return {one(__a.x), one(__a.y)}; }
#define __KCC_BINARY(one, two, result)                                        \
    __KCC_BOTH __KCC_ONE one(__KCC_ONE __a, __KCC_ONE __b) { return result; } \
    __KCC_BOTH __KCC_TWO two(__KCC_TWO __a, __KCC_TWO __b) { return {one(__a.x, __b.x), one(__a.y, __b.y)}; }
#define __KCC_TERNARY(one, two, result)                                                      \
    __KCC_BOTH __KCC_ONE one(__KCC_ONE __a, __KCC_ONE __b, __KCC_ONE __c) { return result; } \
    __KCC_BOTH __KCC_TWO two(__KCC_TWO __a, __KCC_TWO __b, __KCC_TWO __c) {                  \
        return {one(__a.x, __b.x, __c.x), one(__a.y, __b.y, __c.y)};                         \
    }

__KCC_BOTH bool __hisnan(__KCC_ONE __a) { return (__a.__x & 0x7fff) > __KCC_FORMAT::__infinity; }
__KCC_BOTH int __hisinf(__KCC_ONE __a) {
    return (__a.__x & 0x7fff) != __KCC_FORMAT::__infinity ? 0 : __a.__x >> 15 ? -1 : 1;
}
__KCC_BOTH __KCC_TWO __hisnan2(__KCC_TWO __a) { return {__KCC_NARROW(__hisnan(__a.x)), __KCC_NARROW(__hisnan(__a.y))}; }

namespace __kcc {

__KCC_BOTH __KCC_ONE __saturated(__KCC_ONE __a) {
    return __KCC_WIDEN(__a) > 1 ? __KCC_NARROW(1) : __KCC_WIDEN(__a) > 0 ? __a : __KCC_OF_BITS(0);
}
__KCC_BOTH __KCC_ONE __rectified(__KCC_ONE __a) { return __a.__x >> 15 && !__hisnan(__a) ? __KCC_OF_BITS(0) : __a; }
/* Rises with the value, and puts -0 below +0. */
__KCC_BOTH int __order(__KCC_ONE __a) { return __a.__x >> 15 ? 0x7fff - __a.__x : __a.__x; }
/* A NaN gives way to a number, or else is contagious. */
__KCC_BOTH __KCC_ONE __extreme(__KCC_ONE __a, __KCC_ONE __b, bool __greatest, bool __contagious) {
    if (__contagious ? __hisnan(__a) || __hisnan(__b) : __hisnan(__a) && __hisnan(__b)) return __KCC_OF_BITS(0x7fff);
    return __hisnan(__b) || (!__hisnan(__a) && (__order(__a) > __order(__b)) == __greatest) ? __a : __b;
}

} // namespace __kcc

#define __KCC_OPERATION(name, op)                                                   \
    __KCC_BINARY(name, name##2, __KCC_NARROW(__KCC_WIDEN(__a) op __KCC_WIDEN(__b))) \
    __KCC_BINARY(name##_rn, name##2_rn, name(__a, __b))                             \
    __KCC_BINARY(name##_sat, name##2_sat, __kcc::__saturated(name(__a, __b)))
__KCC_OPERATION(__hadd, +)
__KCC_OPERATION(__hsub, -)
__KCC_OPERATION(__hmul, *)
#undef __KCC_OPERATION
__KCC_BINARY(__hdiv, __h2div, __KCC_NARROW(__KCC_WIDEN(__a) / __KCC_WIDEN(__b)))
__KCC_BINARY(__hmax, __hmax2, __kcc::__extreme(__a, __b, true, false))
__KCC_BINARY(__hmin, __hmin2, __kcc::__extreme(__a, __b, false, false))
__KCC_BINARY(__hmax_nan, __hmax2_nan, __kcc::__extreme(__a, __b, true, true))
__KCC_BINARY(__hmin_nan, __hmin2_nan, __kcc::__extreme(__a, __b, false, true))
__KCC_UNARY(__KCC_BOTH, __habs, __habs2, __KCC_OF_BITS(__a.__x & 0x7fff))
__KCC_UNARY(__KCC_BOTH, __hneg, __hneg2, __KCC_OF_BITS(__a.__x ^ 0x8000))
__KCC_TERNARY(__hfma, __hfma2, __KCC_OF_BITS(__KCC_FORMAT::__fused(__a.__x, __b.__x, __c.__x)))
__KCC_TERNARY(__hfma_sat, __hfma2_sat, __kcc::__saturated(__hfma(__a, __b, __c)))
__KCC_TERNARY(__hfma_relu, __hfma2_relu, __kcc::__rectified(__hfma(__a, __b, __c)))
/* a * b + c, as complex numbers. */
__KCC_BOTH __KCC_TWO __hcmadd(__KCC_TWO __a, __KCC_TWO __b, __KCC_TWO __c) {
    return {__hfma(__hneg(__a.y), __b.y, __hfma(__a.x, __b.x, __c.x)),
            __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y))};
}

/* Comparisons. Those with a u also hold if an operand is NaN. */

#define __KCC_RELATION(one, both, result)                                                 \
    __KCC_BOTH bool one(__KCC_ONE __a, __KCC_ONE __b) { return result; }                  \
    __KCC_BOTH bool both##2(__KCC_TWO __a, __KCC_TWO __b) {                               \
        return one(__a.x, __b.x) && one(__a.y, __b.y);                                    \
    }                                                                                     \
    __KCC_BOTH __KCC_TWO one##2(__KCC_TWO __a, __KCC_TWO __b) {                           \
        return {__KCC_NARROW(one(__a.x, __b.x)), __KCC_NARROW(one(__a.y, __b.y))};        \
    }                                                                                     \
    __KCC_BOTH unsigned one##2_mask(__KCC_TWO __a, __KCC_TWO __b) {                       \
        return (one(__a.x, __b.x) ? 0xffffu : 0) | (one(__a.y, __b.y) ? 0xffff0000u : 0); \
    }
#define __KCC_RELATIONS(name, op)                                                                                   \
    __KCC_RELATION(__h##name, __hb##name, !__hisnan(__a) && !__hisnan(__b) && __KCC_WIDEN(__a) op __KCC_WIDEN(__b)) \
    __KCC_RELATION(__h##name##u, __hb##name##u, __hisnan(__a) || __hisnan(__b) || __KCC_WIDEN(__a) op __KCC_WIDEN(__b))
__KCC_RELATIONS(eq, ==)
__KCC_RELATIONS(ne, !=)
__KCC_RELATIONS(lt, <)
__KCC_RELATIONS(le, <=)
__KCC_RELATIONS(gt, >)
__KCC_RELATIONS(ge, >=)
#undef __KCC_RELATIONS
#undef __KCC_RELATION

/* Operators */

#define __KCC_ARITHMETIC(T, op, function)                                               \
    __KCC_BOTH T operator op(const T &__a, const T &__b) { return function(__a, __b); } \
    __KCC_BOTH T &operator op##=(T &__a, const T &__b) { return __a = function(__a, __b); }
#define __KCC_STEP(T, op, sign, one)                                 \
    __KCC_BOTH T &operator op(T &__a) { return __a = __a sign one; } \
    __KCC_BOTH T operator op(T &__a, int) {                          \
        T __old = __a;                                               \
        return op __a, __old;                                        \
    }
#define __KCC_COMPARISON(T, op, function) \
    __KCC_BOTH bool operator op(const T &__a, const T &__b) { return function(__a, __b); }
#define __KCC_OPERATORS(T, two, both, divide, one)                    \
    __KCC_ARITHMETIC(T, +, __hadd##two)                               \
    __KCC_ARITHMETIC(T, -, __hsub##two)                               \
    __KCC_ARITHMETIC(T, *, __hmul##two)                               \
    __KCC_ARITHMETIC(T, /, divide)                                    \
    __KCC_STEP(T, ++, +, one)                                         \
    __KCC_STEP(T, --, -, one)                                         \
    __KCC_BOTH T operator+(const T &__a) { return __a; }              \
    __KCC_BOTH T operator-(const T &__a) { return __hneg##two(__a); } \
    __KCC_COMPARISON(T, ==, both##eq##two)                            \
    __KCC_COMPARISON(T, !=, both##neu##two)                           \
    __KCC_COMPARISON(T, <, both##lt##two)                             \
    __KCC_COMPARISON(T, <=, both##le##two)                            \
    __KCC_COMPARISON(T, >, both##gt##two)                             \
    __KCC_COMPARISON(T, >=, both##ge##two)
#ifndef __KCC_NO_OPERATORS
__KCC_OPERATORS(__KCC_ONE, , __h, __hdiv, __KCC_NARROW(1))
#endif
#ifndef __KCC_NO_PAIR_OPERATORS
__KCC_OPERATORS(__KCC_TWO, 2, __hb, __h2div, __KCC_SPLAT(__KCC_NARROW(1)))
#endif
#undef __KCC_OPERATORS
#undef __KCC_COMPARISON
#undef __KCC_STEP
#undef __KCC_ARITHMETIC

/* What only the device has */

#ifdef __CUDA__
#define __KCC_MATH(name) __KCC_UNARY(__KCC_DEVICE, h##name, h2##name, __KCC_NARROW(name##f(__KCC_WIDEN(__a))))
__KCC_MATH(ceil)
__KCC_MATH(cos)
__KCC_MATH(exp)
__KCC_MATH(exp10)
__KCC_MATH(exp2)
__KCC_MATH(floor)
__KCC_MATH(log)
__KCC_MATH(log10)
__KCC_MATH(log2)
__KCC_MATH(rint)
__KCC_MATH(rsqrt)
__KCC_MATH(sin)
__KCC_MATH(sqrt)
__KCC_MATH(trunc)
#undef __KCC_MATH
/* Only later versions of CUDA have these, so programs bring their own. */
__KCC_UNARY(__KCC_FALLBACK __KCC_DEVICE, htanh, h2tanh, __KCC_NARROW(tanhf(__KCC_WIDEN(__a))))
__KCC_UNARY(__KCC_DEVICE, hrcp, h2rcp, __KCC_NARROW(1 / __KCC_WIDEN(__a)))

__KCC_SHUFFLES(__KCC_ONE)
__KCC_SHUFFLES(__KCC_TWO)

/* Gives the old bits. */
static __KCC_DEVICE unsigned __kcc_add_atomically(__KCC_ONE *__address, __KCC_ONE __value) {
    unsigned short __old = 0, __guess;
    do {
        __guess = __old;
        __old = atomicCAS(&__address->__x, __guess, __hadd(__KCC_OF_BITS(__guess), __value).__x);
    } while (__old != __guess);
    return __old;
}
__KCC_FALLBACK __KCC_DEVICE __KCC_ONE atomicAdd(__KCC_ONE *__address, __KCC_ONE __value) {
    __kcc_begin_uncounted();
    unsigned short __old = __kcc_end_uncounted(__address, 2, __kcc_add_atomically(__address, __value));
    return __KCC_OF_BITS(__old);
}
/* Each element is updated atomically, but not the pair. */
__KCC_FALLBACK __KCC_DEVICE __KCC_TWO atomicAdd(__KCC_TWO *__address, __KCC_TWO __value) {
    __kcc_begin_uncounted();
    unsigned __old = __kcc_add_atomically(&__address->x, __value.x);
    __old = __kcc_end_uncounted(__address, 4, __old | __kcc_add_atomically(&__address->y, __value.y) << 16);
    return {__KCC_OF_BITS((unsigned short)__old), __KCC_OF_BITS((unsigned short)(__old >> 16))};
}
#endif

#undef __KCC_TERNARY
#undef __KCC_BINARY
#undef __KCC_UNARY
#undef __KCC_NARROW
#undef __KCC_WIDEN
#undef __KCC_OF_BITS
#undef __KCC_NO_PAIR_OPERATORS
#undef __KCC_NO_OPERATORS
#undef __KCC_NO_CONVERSIONS
#undef __KCC_FORMAT
#undef __KCC_SPLAT
#undef __KCC_NAME
#undef __KCC_TWO_RAW
#undef __KCC_ONE_RAW
#undef __KCC_TWO
#undef __KCC_ONE
