/* Asynchronous copies to shared memory. Here each is done when it returns, which leaves nothing to wait for. */
#ifndef __KCC_CUDA_PIPELINE_H__
#define __KCC_CUDA_PIPELINE_H__
#ifdef __CUDA__

#include "cuda_awbarrier_primitives.h"

/* A whole copy is one aligned access, which the checker and the profiler learn from these types. */
static __KCC_DEVICE void __pipeline_memcpy_async(void *__to, const void *__from, size_t __bytes, size_t __zeros = 0) {
    if (__zeros == 0 && __bytes == 4) return (void)(*(unsigned *)__to = *(const unsigned *)__from);
    if (__zeros == 0 && __bytes == 8) return (void)(*(uint2 *)__to = *(const uint2 *)__from);
    if (__zeros == 0 && __bytes == 16) return (void)(*(uint4 *)__to = *(const uint4 *)__from);
    memcpy(__to, __from, __bytes - __zeros);
    memset((char *)__to + __bytes - __zeros, 0, __zeros);
}
static __KCC_DEVICE void __pipeline_commit() {}
static __KCC_DEVICE void __pipeline_wait_prior(size_t) {}
static __KCC_DEVICE void __pipeline_arrive_on(__mbarrier_t *) {}

#endif
#endif
