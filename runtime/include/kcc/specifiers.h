/* How our headers declare their small functions. Without debug information of their own, these count as part of the
   line that calls them, which is the line that a report should name. */
#ifndef __KCC_SPECIFIERS_H__
#define __KCC_SPECIFIERS_H__

#include "../host_defines.h"

#ifdef __clang__
#define __KCC_INLINE __inline__ __attribute__((__always_inline__, __nodebug__))
#else
#define __KCC_INLINE __inline__
#endif
#define __KCC_DEVICE __device__ __KCC_INLINE
#define __KCC_BOTH __host__ __device__ __KCC_INLINE

/* Being a template makes a function give way to one that the program or the C library has with the same signature. */
#define __KCC_FALLBACK template <class = void>

#ifdef __CUDA__
/* `--profile` counts nothing between these, since a GPU does that work in another way. They do not nest. Unless `__bytes`
   is 0, the work counts as one atomic of that size, and `__result` is what it returns. */
static __KCC_DEVICE void __kcc_begin_uncounted() __asm__("__kcc_begin_uncounted");
static __KCC_DEVICE unsigned __kcc_end_uncounted(void *, unsigned, unsigned) __asm__("__kcc_end_uncounted");
static __KCC_DEVICE void __kcc_begin_uncounted() {}
static __KCC_DEVICE unsigned __kcc_end_uncounted(void *__address = 0, unsigned __bytes = 0, unsigned __result = 0) {
    return __result;
}
#endif

#ifdef __cplusplus
extern "C++" {
namespace __kcc {

/* A parameter of this type takes no part in deduction. */
template <class _Tp> struct __identity {
    typedef _Tp __type;
};

/* Has `__type` only if the condition holds. */
template <bool __condition, class _Tp = void> struct __only_if {};
template <class _Tp> struct __only_if<true, _Tp> {
    typedef _Tp __type;
};

/* For `decltype`: the type of a copy of the argument. */
template <class _Tp> __host__ __device__ _Tp __copy_of(_Tp);

template <class _To, class _From> __KCC_BOTH _To __bit_cast(_From __from) {
    _To __to;
    __builtin_memcpy(&__to, &__from, sizeof __to);
    return __to;
}

} // namespace __kcc
}
#endif

#endif
