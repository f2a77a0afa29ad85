#include "bench.h"
#include "wavefront.kernel"

int main(int argc, char **argv) {
    Bench bench(argc, argv);
    const int n = bench.size(2048, 96), tiles = n / TILE, pitch = n + 1, gap = 3;
    vector<int> gain = Random().integers(n * n, 9), start(pitch * pitch);
    for (int &value : gain) value -= 4;
    for (int i = 0; i <= n; i++) start[i] = start[i * pitch] = -gap * i;
    vector<int> wanted = start;
    bench.reference(1, [&] {
        for (int y = 0; y < n; y++)
            for (int x = 0; x < n; x++) {
                int *above = &wanted[y * pitch + x];
                above[pitch + 1] = std::max(above[0] + gain[y * n + x], std::max(above[1], above[pitch]) - gap);
            }
    });

    Buffer<int> d_gain(gain), score(start);
    return bench.measure(
        [&] { score.write(start); },
        [&] {
            for (int diagonal = 0; diagonal < 2 * tiles - 1; diagonal++) {
                int first = std::max(0, diagonal - tiles + 1), count = std::min(diagonal, tiles - 1) - first + 1;
                LAUNCH(wavefront, count, TILE, d_gain, score, n, diagonal, first, gap);
            }
        },
        [&] { return matches(score, wanted); });
}
