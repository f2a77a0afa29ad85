#include "bench.h"
#include "convolve.kernel"

int main(int argc, char **argv) {
    Bench bench(argc, argv);
    const int width = bench.size(1500, 45), height = bench.size(1000, 27), radius = 3, side = 2 * radius + 1;
    Random random;
    vector<float> image = random.floats(width * height, 0, 1), weights = random.floats(side * side, 0, 0.04f);
    vector<float> wanted(image.size());
    bench.reference(1, [&] {
        for (int at = 0; at < width * height; at++)
            for (int tap = 0; tap < side * side; tap++) {
                int row = std::min(std::max(at / width + tap / side - radius, 0), height - 1);
                int column = std::min(std::max(at % width + tap % side - radius, 0), width - 1);
                wanted[at] += image[row * width + column] * weights[tap];
            }
    });

    Buffer<float> from(image), d_weights(weights), to(image.size());
    const dim3 grid(blocks_for(width, 16), blocks_for(height, 16)), block(16, 16);
    return bench.measure(
        [&] { to.poison(); },
        [&] { LAUNCH(convolve, grid, block, from, d_weights, to, width, height, radius); },
        [&] { return matches(to, wanted, 1e-5); });
}
