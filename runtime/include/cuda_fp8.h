/* The 8-bit floating-point types, which only store and convert. Their vectors of two and four are not here. */
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__
#define __CUDA_FP8_TYPES_EXIST__

#include "cuda_bf16.h"
#include "cuda_fp16.h"

typedef unsigned char __nv_fp8_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#ifdef __cplusplus

/* E4M3 has no infinity: the code after its greatest number is its NaN. */
__KCC_BOTH __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __nv_saturation_t saturation,
                                                     __nv_fp8_interpretation_t format) {
    if (x != x) return 0x7f;
    bool is_e4m3 = format == __NV_E4M3;
    unsigned long long size = __kcc::round_size(x, is_e4m3 ? 3 : 2, is_e4m3 ? -6 : -14);
    unsigned most = (is_e4m3 ? 0x7e : 0x7b) + (saturation == __NV_NOSAT);
    return (__nv_fp8_storage_t)(__kcc::bit_cast<unsigned long long>(x) >> 63 << 7 | (size < most ? size : most));
}
__KCC_BOTH __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __nv_saturation_t saturation,
                                                    __nv_fp8_interpretation_t format) {
    return __nv_cvt_double_to_fp8(x, saturation, format);
}
__KCC_BOTH __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t bits, __nv_fp8_interpretation_t format) {
    if (format == __NV_E5M2) return __ushort_as_half(bits << 8);
    if ((bits & 0x7f) == 0x7f) return CUDART_NAN_FP16;
    /* The fields move into a half's, whose bias is greater by 8. */
    return __hmul(__ushort_as_half((bits & 0x80) << 8 | (bits & 0x7f) << 7), __float2half(256));
}

#define __KCC_FP8(name, format)                                                                                 \
    struct name {                                                                                               \
        __nv_fp8_storage_t __x;                                                                                 \
                                                                                                                \
        name() = default;                                                                                       \
        template <class T, class = decltype((double)*(T *)0)>                                                   \
        explicit __KCC_BOTH name(T x) : __x(__nv_cvt_double_to_fp8((double)x, __NV_SATFINITE, format)) {}       \
        template <class T, class = decltype((T)0.f)> explicit __KCC_BOTH operator T() const {                   \
            return (T)__half2float(__nv_cvt_fp8_to_halfraw(__x, format));                                       \
        }                                                                                                       \
    };
__KCC_FP8(__nv_fp8_e4m3, __NV_E4M3)
__KCC_FP8(__nv_fp8_e5m2, __NV_E5M2)
#undef __KCC_FP8

#endif
#endif
