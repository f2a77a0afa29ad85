#include "kernels.h"

static __device__ int total;

static __global__ void kernel(int *values, int n) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n) atomicAdd(&total, values[i]);
}

int take_sum(int *values, int n) {
    int sum = 0;
    cudaMemcpyToSymbol(total, &sum, sizeof sum);
    kernel<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(values, n);
    cudaMemcpyFromSymbol(&sum, total, sizeof sum);
    cudaFree(values);
    return sum;
}
