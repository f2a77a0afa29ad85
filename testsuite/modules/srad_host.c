// Runs both kernels of Rodinia's SRAD, and compares every array with a scalar reference.
#include "device.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLUMNS = 208, ROWS = 112, PIXELS = COLUMNS * ROWS, TILE = 16 };
enum { EAST, WEST, NORTH, SOUTH };

// The kernels read a row beyond each end.
static float *padded(void) { return (float *)calloc(PIXELS + 2 * COLUMNS, sizeof(float)) + COLUMNS; }

static int neighbour(int i, int side) {
    int x = i % COLUMNS, y = i / COLUMNS;
    switch (side) {
    case EAST: return x == COLUMNS - 1 ? i : i + 1;
    case WEST: return x == 0 ? i : i - 1;
    case NORTH: return y == 0 ? i : i - COLUMNS;
    default: return y == ROWS - 1 ? i : i + COLUMNS;
    }
}

static void expect(const char *what, int i, float actual, double expected) {
    if (fabs(actual - expected) <= 1e-5 * fabs(expected)) return;
    printf("%s[%d] is %.9g, and should be %.9g\n", what, i, actual, expected);
    exit(1);
}

static void launched(kcc_status status) {
    if (status != KCC_SUCCESS) puts(kcc_error_message()), exit(1);
}

int main(void) {
    const float lambda = 0.5f, q0 = 0.06f;
    const kcc_dim3 grid = {COLUMNS / TILE, ROWS / TILE, 1}, block = {TILE, TILE, 1};
    float *image = padded(), *before = padded(), *c = padded(), *d[4] = {padded(), padded(), padded(), padded()};
    uint32_t random = 7;
    for (int i = 0; i < PIXELS; i++) image[i] = expf(((random = random * 1664525 + 1013904223) >> 8) / 16777216.0f);

    for (int step = 0; step < 3; step++) {
        launched(srad_cuda_1_launch(grid, block, 0, d[EAST], d[WEST], d[NORTH], d[SOUTH], image, c, COLUMNS, ROWS, q0));
        for (int i = 0; i < PIXELS; i++) {
            double centre = before[i] = image[i], sum = 0, squares = 0;
            for (int side = 0; side < 4; side++) {
                double difference = image[neighbour(i, side)] - centre;
                expect("difference", i, d[side][i], difference);
                sum += difference / centre;
                squares += difference * difference / (centre * centre);
            }
            double q = (squares / 2 - sum * sum / 16) / pow(1 + sum / 4, 2);
            expect("conductance", i, c[i], fmin(1, fmax(0, 1 / (1 + (q - q0) / (q0 * (1.0 + q0))))));
        }

        launched(srad_cuda_2_launch(grid, block, 0, d[EAST], d[WEST], d[NORTH], d[SOUTH], image, c, COLUMNS, ROWS,
                                    lambda, q0));
        for (int i = 0; i < PIXELS; i++) {
            double flow = 0;
            for (int side = 0; side < 4; side++)
                flow += (double)c[side == EAST || side == SOUTH ? neighbour(i, side) : i] * d[side][i];
            expect("image", i, image[i], before[i] + lambda / 4.0 * flow);
        }
    }
    puts("PASS");
    return 0;
}
