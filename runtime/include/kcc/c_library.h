/* The parts of the C and C++ libraries that device code may use, other than the math. */
#ifndef __KCC_C_LIBRARY_H__
#define __KCC_C_LIBRARY_H__

extern "C" {
__device__ int printf(const char *format, ...);
__device__ int vprintf(const char *format, const char *arguments);
__device__ void *malloc(size_t bytes) __attribute__((nothrow, malloc));
__device__ void free(void *pointer) __attribute__((nothrow));
__device__ void __assertfail(const char *message, const char *file, unsigned line, const char *function,
                             size_t character_size) __attribute__((noreturn));
#ifdef __CUDA_ARCH__
__device__ __attribute__((weak, nodebug)) void __cxa_pure_virtual() { __builtin_trap(); }
#endif
}

static __KCC_DEVICE __attribute__((noreturn)) void __assert_fail(const char *message, const char *file, unsigned line,
                                                                 const char *function) {
    __assertfail(message, file, line, function, 1);
}

static __KCC_DEVICE void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
static __KCC_DEVICE void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }
static __KCC_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
static __KCC_DEVICE clock_t clock() { return clock64(); }

namespace std {
using ::clock;
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
} // namespace std

/* Clang's wrapper of this header defines the device's new and delete. */
#include <new>

#endif
