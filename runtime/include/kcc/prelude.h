/* What every CUDA file starts with, on both sides. Clang's own headers supply the math. */
#ifndef __KCC_PRELUDE_H__
#define __KCC_PRELUDE_H__
#pragma clang system_header

/* Older clangs announce this type of the host's, and then refuse it. */
#undef __SIZEOF_FLOAT128__
#undef __FLOAT128__

#include "layout.h"

#ifdef __CUDA_ARCH__
/* Clang traps where a function that returns a reference has no `return`, and kcc takes that trap out again. A program's
   own traps must not look the same. */
__attribute__((__host__, __device__, __always_inline__, __nodebug__, __noreturn__, __nothrow__)) inline void __kcc_trap() {
    __builtin_trap();
}
#define __builtin_trap() __kcc_trap()
#endif

/* The device's overloads must be declared before the standard library declares the host's. */
#include <__clang_cuda_math_forward_declares.h>

#ifdef __CUDACC_RTC__
#include <math.h>
#include <stdlib.h>
#else
/* The standard traits try a call in the signature of a function. Clang lets a host function see no device function, so
   `is_invocable` would deny what nvcc affirms. <bits/move.h> defines the `swap` that <type_traits> declares. */
#if __has_include(<bits/move.h>)
#include <bits/c++config.h>
#pragma clang force_cuda_host_device begin
#include <bits/move.h>
#include <type_traits>
#pragma clang force_cuda_host_device end
#endif
#include <assert.h>
#include <cmath>
#include <cstdlib>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <type_traits>
#include <limits>
#include <utility>
#endif

/* Only now, since the C library hides types from what it takes for nvcc. */
#define __CUDACC__ 1
/* There is no profiler to tell, and libraries should not look for more of NVTX than we have. */
#ifndef NVTX_DISABLE
#define NVTX_DISABLE
#endif
/* To clang, every lambda is an ordinary one. */
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false

#include "../cuda_runtime_api.h"
#include "specifiers.h"

#ifdef __CUDA_ARCH__
/* Tells kcc that this module is CUDA source, in which casts and the like mean what they do under nvcc. */
static __device__ void __kcc_cuda_source() __asm__("__kcc_cuda_source");
static __device__ __attribute__((__used__, __nodebug__)) void __kcc_cuda_source() {}
#endif

#include "../device_launch_parameters.h"
#include "c_library.h"

#include "../device_atomic_functions.h"
#include "../device_functions.h"
#include "../math_functions.h"
#include "architecture_functions.h"
#include "dpx_functions.h"
#include "graph_functions.h"
#include "old_names.h"
#include "registration.h"
#include "warp_functions.h"

#include "../cuda_runtime.h"
#include "dialect.h"

#endif
