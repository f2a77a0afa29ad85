/* atomicAdd and its kin. All memory is the host's, so the three scopes are one. */
#ifndef __DEVICE_ATOMIC_FUNCTIONS_H__
#define __DEVICE_ATOMIC_FUNCTIONS_H__
#ifdef __CUDA__

#include "kcc/specifiers.h"

namespace __kcc {

template <class _Tp> __KCC_DEVICE _Tp __compare_and_swap(_Tp *__address, _Tp __expected, _Tp __value) {
    return __sync_val_compare_and_swap(__address, __expected, __value);
}

} // namespace __kcc

/* Programs for old GPUs bring their own versions of some of these. */
#define __KCC_ATOMIC(name, T, result, ...)                                                   \
    __KCC_FALLBACK __KCC_DEVICE T name(T *__address, __VA_ARGS__) { return result; }         \
    __KCC_FALLBACK __KCC_DEVICE T name##_block(T *__address, __VA_ARGS__) { return result; } \
    __KCC_FALLBACK __KCC_DEVICE T name##_system(T *__address, __VA_ARGS__) { return result; }
/* These order nothing in CUDA. kcc compiles `acquire` as its strongest order, but is free to defer an unused update. One
   for the system may be a signal to the host, so it gets an order that is never deferred, and that the checker heeds. */
#define __KCC_UPDATE_AS(name, T, builtin, order) \
    __KCC_FALLBACK __KCC_DEVICE T name(T *__address, T __value) { return builtin(__address, __value, order); }
#define __KCC_UPDATE(name, T, builtin)                          \
    __KCC_UPDATE_AS(name, T, builtin, __ATOMIC_ACQUIRE)         \
    __KCC_UPDATE_AS(name##_block, T, builtin, __ATOMIC_ACQUIRE) \
    __KCC_UPDATE_AS(name##_system, T, builtin, __ATOMIC_ACQ_REL)
#define __KCC_SWAP(T) \
    __KCC_ATOMIC(atomicCAS, T, __kcc::__compare_and_swap(__address, __expected, __value), T __expected, T __value)
#define __KCC_ORDERED_AND_BITWISE(T)               \
    __KCC_UPDATE(atomicMin, T, __atomic_fetch_min) \
    __KCC_UPDATE(atomicMax, T, __atomic_fetch_max) \
    __KCC_UPDATE(atomicAnd, T, __atomic_fetch_and) \
    __KCC_UPDATE(atomicOr, T, __atomic_fetch_or)   \
    __KCC_UPDATE(atomicXor, T, __atomic_fetch_xor)
#define __KCC_INTEGER(T)                             \
    __KCC_UPDATE(atomicAdd, T, __atomic_fetch_add)   \
    __KCC_UPDATE(atomicSub, T, __atomic_fetch_sub)   \
    __KCC_UPDATE(atomicExch, T, __atomic_exchange_n) \
    __KCC_ORDERED_AND_BITWISE(T)                     \
    __KCC_SWAP(T)

__KCC_INTEGER(int)
__KCC_INTEGER(unsigned)
__KCC_INTEGER(unsigned long long)
__KCC_ORDERED_AND_BITWISE(long long)
__KCC_SWAP(unsigned short)
__KCC_ATOMIC(atomicInc, unsigned, __nvvm_atom_inc_gen_ui(__address, __limit), unsigned __limit)
__KCC_ATOMIC(atomicDec, unsigned, __nvvm_atom_dec_gen_ui(__address, __limit), unsigned __limit)
__KCC_UPDATE(atomicAdd, float, __atomic_fetch_add)
__KCC_UPDATE(atomicAdd, double, __atomic_fetch_add)
__KCC_ATOMIC(atomicExch, float, __kcc::__bit_cast<float>(atomicExch((int *)__address, __kcc::__bit_cast<int>(__value))),
             float __value)

#undef __KCC_INTEGER
#undef __KCC_ORDERED_AND_BITWISE
#undef __KCC_SWAP
#undef __KCC_UPDATE
#undef __KCC_UPDATE_AS
#undef __KCC_ATOMIC

#endif
#endif
