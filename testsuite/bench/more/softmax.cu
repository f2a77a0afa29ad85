#include "bench.h"
#include "softmax.kernel"

int main(int argc, char **argv) {
    Bench bench(argc, argv);
    const int width = bench.size(1000, 150), height = bench.size(4000, 3);
    vector<float> values = Random().floats(width * height, -4, 4), wanted(values.size());
    bench.reference(1, [&] {
        for (int row = 0; row < width * height; row += width) {
            float top = *std::max_element(&values[row], &values[row] + width), sum = 0;
            for (int i = row; i < row + width; i++) sum += wanted[i] = std::exp(values[i] - top);
            for (int i = row; i < row + width; i++) wanted[i] /= sum;
        }
    });

    Buffer<float> from(values), to(values.size());
    return bench.measure(
        [&] { to.poison(); },
        [&] { LAUNCH(softmax, height, THREADS, from, to, width); },
        [&] { return matches(to, wanted, 1e-6); });
}
