#include "bench.h"
#include "gemm.kernel"

int main(int argc, char **argv) {
    Bench bench(argc, argv);
    const int n = bench.size(512, 40);
    // Small whole numbers: every order of addition gives the same float.
    Random random;
    vector<float> a = random.integers<float>(n * n, 4), b = random.integers<float>(n * n, 4), wanted(n);
    bench.reference(1, [&] {
        for (int row = 0; row < n; row++)
            for (int k = 0; k < n; k++)
                for (int column = 0; column < n; column++) wanted[row] += a[row * n + k] * b[k * n + column];
    });

    Buffer<float> d_a(a), d_b(b), c(a.size()), sums(wanted.size());
    const dim3 grid(blocks_for(n, 32), blocks_for(n, 8)), block(32, 8);
    return bench.measure(
        [&] { sums.poison(); },
        [&] {
            LAUNCH(gemm, grid, block, d_a, d_b, c, n);
            LAUNCH(row_sums, blocks_for(n, 64), 64, c, sums, n);
        },
        [&] { return matches(sums, wanted); });
}
