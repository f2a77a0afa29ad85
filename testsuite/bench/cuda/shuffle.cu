// The sums of reduce.cu by warp shuffles, which OpenCL 1.2 lacks. Compare its time with that one's.
#include "bench.h"

static __device__ float warp_sum(float value) {
    for (int distance = 16; distance > 0; distance >>= 1) value += __shfl_down_sync(~0u, value, distance);
    return value;
}

KERNEL shuffle(const float *values, float *sums, int n) {
    __shared__ float partial[32];
    int t = THREAD_X, i = BLOCK_X * BLOCK_DIM_X * 2 + t;
    float sum = i < n ? values[i] : 0.0f;
    if (i + BLOCK_DIM_X < n) sum += values[i + BLOCK_DIM_X];
    sum = warp_sum(sum);
    if (t % 32 == 0) partial[t / 32] = sum;
    __syncthreads();
    if (t < 32) {
        sum = warp_sum(t < BLOCK_DIM_X / 32 ? partial[t] : 0.0f);
        if (t == 0) sums[BLOCK_X] = sum;
    }
}

// The host is that of reduce.cu, launching the kernel above in place of its own.
#undef LAUNCH
#define LAUNCH(kernel, grid, block, ...) shuffle<<<grid, block>>>(__VA_ARGS__)
#include "reduce.cu"
