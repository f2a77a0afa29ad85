// The oracle's CUDA. It stands in for kcc's headers and for as_written.h, and leaves nothing open.

#include <__clang_cuda_builtin_vars.h>

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __noinline__
#define __forceinline__ inline
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")

// A GPU clamps to 32 or 64 bits, with the signedness of the target, and a narrower target takes the low bits.
template <class To, class From> __device__ To gpu_cast(From x) {
    constexpr unsigned long long top_bit = sizeof(To) == 8 ? 1ull << 63 : 1ull << 31;
    constexpr From half_range = top_bit;
    if (x != x) return sizeof(From) == 8 || sizeof(To) == 8 ? To(top_bit) : To(0);
    if (To(-1) < 0) return x >= half_range ? To(top_bit - 1) : x <= -half_range ? To(top_bit) : To((long long)x);
    return x >= 2 * half_range ? To(-1) : x <= 0 ? To(0) : To((unsigned long long)x);
}

// A count of the width or more shifts every bit out.
template <class T> __device__ T gpu_shift_left(T x, unsigned count) { return count < 8 * sizeof x ? x << count : 0; }
template <class T> __device__ T gpu_shift_right(T x, unsigned count) {
    return count < 8 * sizeof x ? x >> count : x < 0 ? T(-1) : T(0);
}

// Arithmetic on floats gives only one NaN.
__device__ inline float gpu_result(float x) { return x == x ? x : __builtin_bit_cast(float, 0x7fffffff); }

#define CAST(T, ...) gpu_cast<T>(__VA_ARGS__)
#define IMPLICIT_CAST CAST
#define SHIFT_LEFT gpu_shift_left
#define SHIFT_RIGHT gpu_shift_right
#define COMPUTED gpu_result
#define AS_BOOL(byte) ((byte) != 0)

#define __float_as_uint(x) __builtin_bit_cast(unsigned, x)
#define __double_as_longlong(x) __builtin_bit_cast(long long, x)
__device__ inline float __fmul_rn(float a, float b) { return a * b; }
__device__ inline double __dmul_rn(double a, double b) { return a * b; }
#define fabsf __builtin_fabsf
#define fabs __builtin_fabs
#define floorf __builtin_floorf
#define floor __builtin_floor
#define sqrtf __builtin_sqrtf
#define sqrt __builtin_sqrt
#define __popc __builtin_popcount
#define __ffs __builtin_ffs
template <class T> __device__ T min(T a, T b) { return a < b ? a : b; }
template <class T> __device__ T max(T a, T b) { return a > b ? a : b; }

#define __syncthreads_count(predicate) __nvvm_bar0_popc(predicate)
#define __syncthreads_or(predicate) int(__nvvm_bar0_popc(predicate) != 0)
#define __syncthreads_and(predicate) int(__nvvm_bar0_popc(!(predicate)) == 0)
#define __syncwarp __nvvm_bar_warp_sync
#define __ballot_sync __nvvm_vote_ballot_sync
#define __any_sync(mask, predicate) int(__ballot_sync(mask, predicate) != 0)
#define __all_sync(mask, predicate) int(__ballot_sync(mask, !(predicate)) == 0)
#define __match_any_sync __nvvm_match_any_sync_i32

__device__ inline int own_lane() { return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32; }

template <class T> __device__ T from_lane(unsigned mask, T value, int lane) {
    int parts[sizeof value / 4];
    __builtin_memcpy(parts, &value, sizeof value);
    for (int &part : parts) part = __nvvm_shfl_sync_idx_i32(mask, part, lane, 31);
    __builtin_memcpy(&value, parts, sizeof value);
    return value;
}
template <class T> __device__ T __shfl_sync(unsigned mask, T value, int lane, int width = 32) {
    return from_lane(mask, value, own_lane() / width * width + lane % width);
}
template <class T> __device__ T __shfl_up_sync(unsigned mask, T value, int delta, int width = 32) {
    return from_lane(mask, value, own_lane() - (own_lane() % width >= delta ? delta : 0));
}
template <class T> __device__ T __shfl_down_sync(unsigned mask, T value, int delta, int width = 32) {
    return from_lane(mask, value, own_lane() + (own_lane() % width + delta < width ? delta : 0));
}
template <class T> __device__ T __shfl_xor_sync(unsigned mask, T value, int bits) {
    return from_lane(mask, value, own_lane() ^ bits);
}

#define atomicAdd(address, value) __atomic_fetch_add(address, value, __ATOMIC_RELAXED)
#define atomicSub(address, value) __atomic_fetch_sub(address, value, __ATOMIC_RELAXED)
#define atomicMin(address, value) __atomic_fetch_min(address, value, __ATOMIC_RELAXED)
#define atomicMax(address, value) __atomic_fetch_max(address, value, __ATOMIC_RELAXED)
#define atomicXor(address, value) __atomic_fetch_xor(address, value, __ATOMIC_RELAXED)
#define atomicExch(address, value) __atomic_exchange_n(address, value, __ATOMIC_RELAXED)
#define atomicCAS __sync_val_compare_and_swap
#define atomicInc __nvvm_atom_inc_gen_ui
