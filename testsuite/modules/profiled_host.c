// The host of profiled.ll, which is this kernel after `opt -passes=pgo-instr-gen,instrprof`:
//
//     __global__ void collatz(int *steps) {
//         int i = blockIdx.x * blockDim.x + threadIdx.x, count = 0;
//         for (int n = i + 1; n != 1; count++) n = next(n);
//         steps[i] = count;
//     }
#include "device.h"

#include <stdio.h>

enum { BLOCKS = 5, THREADS = 50 };

int main(void) {
    static int steps[BLOCKS * THREADS];
    if (collatz_launch((kcc_dim3){BLOCKS, 1, 1}, (kcc_dim3){THREADS, 1, 1}, 0, steps) != KCC_SUCCESS)
        return puts(kcc_error_message()), 1;
    for (int i = 0; i < BLOCKS * THREADS; i++) {
        int count = 0;
        for (int n = i + 1; n != 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
        if (steps[i] != count) return printf("steps[%d] is %d, and should be %d\n", i, steps[i], count), 1;
    }
    puts("PASS");
    return 0;
}
