#include "bench.h"
#include "bitonic.kernel"

int main(int argc, char **argv) {
    Bench bench(argc, argv);
    const int blocks = bench.size(2048, 3), n = blocks * THREADS;
    vector<int> keys = Random().integers(n, 1 << 30), wanted = keys;
    bench.reference(1, [&] {
        for (int first = 0; first < n; first += THREADS) std::sort(&wanted[first], &wanted[first] + THREADS);
    });

    Buffer<int> from(keys), to(keys.size());
    return bench.measure(
        [&] { to.poison(); }, [&] { LAUNCH(bitonic, blocks, THREADS, from, to); }, [&] { return matches(to, wanted); });
}
