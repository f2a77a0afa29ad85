#include "kernels.h"

static __global__ void kernel(int *values, int n) {
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n) values[i] = (i + 1) * (i + 1);
}

int *make_squares(int n) {
    int *values;
    cudaMalloc(&values, n * sizeof(int));
    kernel<<<(n + BLOCK - 1) / BLOCK, BLOCK>>>(values, n);
    return values;
}
