/* Asynchronous copies to shared memory. Here each is done when it returns, which leaves nothing to wait for. */
#ifndef __KCC_CUDA_PIPELINE_H__
#define __KCC_CUDA_PIPELINE_H__
#ifdef __CUDA__

static __KCC_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
    memcpy(to, from, bytes - zeros);
    memset((char *)to + bytes - zeros, 0, zeros);
}
static __KCC_DEVICE void __pipeline_commit() {}
static __KCC_DEVICE void __pipeline_wait_prior(size_t) {}

#endif
#endif
