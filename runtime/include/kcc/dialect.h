/* What the driver's edits of nvcc's dialect refer to. */
#ifndef __KCC_DIALECT_H__
#define __KCC_DIALECT_H__

#define __KCC_PRAGMA(...) _Pragma(#__VA_ARGS__)
#define __KCC_SKIP(...)
#define __KCC_DUAL __host__ __device__
/* Stands for `alignas`, which a typedef cannot have. It is no longer, so that nothing comes between it and its `(`. */
#define __KCC_A(...) __attribute__((__aligned__(__alignof__(::__kcc::__aligned_as<__VA_ARGS__>(0)))))
/* Stands for `decltype` of a shared variable that has become a reference. */
#define __KCC_TY(name) ::__kcc::__referred<decltype(name)>
/* In a template, a local class is a dependent type. So clang looks at these only in an instance. */
#define __KCC_LATE(...) ::__kcc::__late<__kcc_local>(__VA_ARGS__)
#define __KCC_REFUSE_IF_USED \
    struct __kcc_used {};    \
    static_assert(sizeof(__kcc_used) == 0, "this function has an error, and is used");

namespace __kcc {

template <class _Tp, class = void> struct __dependent {
    typedef _Tp __type;
};
template <class _Tp> struct __dependent<_Tp &> : __dependent<_Tp> {};
template <class _Tp> using __referred = typename __dependent<_Tp>::__type;
template <class, class _Tp> __host__ __device__ constexpr _Tp &&__late(_Tp &&__value) {
    return static_cast<_Tp &&>(__value);
}

/* A union does not construct its member. */
template <class _Tp> union __unconstructed {
    _Tp __value;
    __device__ __unconstructed() {}
    __device__ ~__unconstructed() {}
};

template <unsigned long __bytes> struct alignas(__bytes) __aligned {};
template <unsigned long __bytes> __host__ __device__ __aligned<__bytes> __aligned_as(int);
template <class _Tp> __host__ __device__ __aligned<alignof(_Tp)> __aligned_as(int);

/* Clang checks what device code refers to by following its calls, but it does not follow a pointer in a variable. */
template <class _Fn> __KCC_BOTH auto __call(_Fn &__function) -> decltype(__function()) { return __function(); }
template <class _Fn> struct __pointer_to {
    static constexpr decltype(&::__kcc::__call<_Fn>) __caller = &::__kcc::__call<_Fn>;
};
template <class _Fn> __KCC_BOTH auto __call_unchecked(_Fn __function) -> decltype(__function()) {
    return __pointer_to<_Fn>::__caller(__function);
}

} // namespace __kcc

/* Between these, device code may launch a kernel or take its address. */
#define __KCC_BEGIN_KERNEL_USE ::__kcc::__call_unchecked([&] { return
#define __KCC_END_KERNEL_USE ; })

/* Each declares `name` as a shared variable. As a static constant, the reference is not copied by a lambda. */
#define __KCC_STATIC_SHARED(type, name)                                                  \
    __shared__ __align__(__alignof__(type))::__kcc::__unconstructed<type> type##storage; \
    static constexpr type &name = type##storage.__value;
#define __KCC_DYNAMIC_SHARED(type, name)                                                   \
    extern __shared__ __align__(__alignof__(type))::__kcc::__unconstructed<type> type##storage[]; \
    static constexpr type &name = type##storage->__value;

#endif
