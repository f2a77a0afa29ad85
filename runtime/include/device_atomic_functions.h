/* atomicAdd and its kin. All memory is the host's, so the three scopes are one. */
#ifndef __DEVICE_ATOMIC_FUNCTIONS_H__
#define __DEVICE_ATOMIC_FUNCTIONS_H__
#ifdef __CUDA__

#include "kcc/specifiers.h"

namespace __kcc {

template <class T> __KCC_DEVICE T compare_and_swap(T *address, T expected, T value) {
    return __sync_val_compare_and_swap(address, expected, value);
}

} // namespace __kcc

/* Programs for old GPUs bring their own versions of some of these. */
#define __KCC_ATOMIC(name, T, result, ...)                                                              \
    __KCC_FALLBACK __KCC_DEVICE T atomic##name(T *address, __VA_ARGS__) { return result; }             \
    __KCC_FALLBACK __KCC_DEVICE T atomic##name##_block(T *address, __VA_ARGS__) { return result; }     \
    __KCC_FALLBACK __KCC_DEVICE T atomic##name##_system(T *address, __VA_ARGS__) { return result; }
#define __KCC_UPDATE(name, T, builtin) __KCC_ATOMIC(name, T, builtin(address, value, __ATOMIC_SEQ_CST), T value)
#define __KCC_SWAP(T) __KCC_ATOMIC(CAS, T, __kcc::compare_and_swap(address, expected, value), T expected, T value)
#define __KCC_ORDERED_AND_BITWISE(T)          \
    __KCC_UPDATE(Min, T, __atomic_fetch_min) \
    __KCC_UPDATE(Max, T, __atomic_fetch_max) \
    __KCC_UPDATE(And, T, __atomic_fetch_and) \
    __KCC_UPDATE(Or, T, __atomic_fetch_or)   \
    __KCC_UPDATE(Xor, T, __atomic_fetch_xor)
#define __KCC_INTEGER(T)                        \
    __KCC_UPDATE(Add, T, __atomic_fetch_add)   \
    __KCC_UPDATE(Sub, T, __atomic_fetch_sub)   \
    __KCC_UPDATE(Exch, T, __atomic_exchange_n) \
    __KCC_ORDERED_AND_BITWISE(T)                \
    __KCC_SWAP(T)

__KCC_INTEGER(int)
__KCC_INTEGER(unsigned)
__KCC_INTEGER(unsigned long long)
__KCC_ORDERED_AND_BITWISE(long long)
__KCC_SWAP(unsigned short)
__KCC_ATOMIC(Inc, unsigned, __nvvm_atom_inc_gen_ui(address, limit), unsigned limit)
__KCC_ATOMIC(Dec, unsigned, __nvvm_atom_dec_gen_ui(address, limit), unsigned limit)
__KCC_ATOMIC(Add, float, __nvvm_atom_add_gen_f(address, value), float value)
__KCC_ATOMIC(Add, double, __nvvm_atom_add_gen_d(address, value), double value)
__KCC_ATOMIC(Exch, float, __kcc::bit_cast<float>(atomicExch((int *)address, __kcc::bit_cast<int>(value))), float value)

#undef __KCC_INTEGER
#undef __KCC_ORDERED_AND_BITWISE
#undef __KCC_SWAP
#undef __KCC_UPDATE
#undef __KCC_ATOMIC

#endif
#endif
