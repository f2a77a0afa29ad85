#include "bench.h"
#include "hash.kernel"

int main(int argc, char **argv) {
    Bench bench(argc, argv);
    const int n = bench.size(2000003, 700), rounds = 48, threads = 256;
    const unsigned count = 1000003;
    vector<unsigned> keys = Random().integers<unsigned>(n, 1 << 30), wanted(n);
    bench.reference(1, [&] {
        for (int i = 0; i < n; i++) {
            unsigned state = 0x9747b28cu;
            for (int round = 0; round < rounds; round++) {
                unsigned word = (keys[i] + round) * 0xcc9e2d51u;
                state ^= (word << 15 | word >> 17) * 0x1b873593u;
                state = (state << 13 | state >> 19) * 5 + 0xe6546b64u;
            }
            wanted[i] = (state ^ state >> 16) % count;
        }
    });

    Buffer<unsigned> d_keys(keys), buckets(keys.size());
    return bench.measure(
        [&] { buckets.poison(); },
        [&] { LAUNCH(hash, blocks_for(n, threads), threads, d_keys, buckets, count, rounds, n); },
        [&] { return matches(buckets, wanted); });
}
