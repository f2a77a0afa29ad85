// Despeckles a generated picture with the kernels in srad.cu, and again in plain C to check them.
#define _POSIX_C_SOURCE 200809L
#include "srad.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { WIDTH = 1000, HEIGHT = 750, PIXELS = WIDTH * HEIGHT, STEPS = 60, TILE = 16 };
// The top left corner is of even brightness, so all its variation is speckle.
enum { CORNER = 64 };
static const float RATE = 0.5f;

typedef void Step(const float *image, float *conductance, float *next, float speckle);

static float *allocate(void) {
    float *image = calloc(PIXELS, sizeof *image);
    if (!image) perror("srad"), exit(1);
    return image;
}

// A ring, a disc and some bars, multiplied by noise.
static float *speckled_picture(void) {
    float *image = allocate();
    uint32_t random = 1;
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            float radius = hypotf(x - 0.36f * WIDTH, y - 0.5f * HEIGHT), brightness = 0.35f;
            if (radius < 250) brightness = radius > 170 ? 0.75f : radius < 80 ? 0.12f : 0.5f;
            if (x > 700 && x < 940 && y > 100 && y < 650 && (y - 100) / 50 % 2 == 0) brightness = 0.7f;
            random = random * 1664525 + 1013904223;
            image[y * WIDTH + x] = brightness * (0.7f + 0.6f * (random >> 8) / (1 << 24));
        }
    }
    return image;
}

static void write_picture(const char *path, const float *image) {
    FILE *file = fopen(path, "wb");
    if (!file) perror(path), exit(1);
    fprintf(file, "P5\n%d %d\n255\n", WIDTH, HEIGHT);
    for (int i = 0; i < PIXELS; i++) fputc((int)(255 * fminf(image[i], 1)), file);
    if (ferror(file) | fclose(file)) perror(path), exit(1);
}

static float measure_speckle(const float *image) {
    double sum = 0, squares = 0;
    for (int y = 0; y < CORNER; y++) {
        for (int x = 0; x < CORNER; x++) {
            double pixel = image[y * WIDTH + x];
            sum += pixel;
            squares += pixel * pixel;
        }
    }
    return (float)(squares * CORNER * CORNER / (sum * sum) - 1);
}

static void step_with_kernels(const float *image, float *conductance, float *next, float speckle) {
    kcc_dim3 grid = {(WIDTH + TILE - 1) / TILE, (HEIGHT + TILE - 1) / TILE, 1}, block = {TILE, TILE, 1};
    if (srad_conductance_launch(grid, block, 0, image, conductance, WIDTH, HEIGHT, speckle) != KCC_SUCCESS ||
        srad_diffuse_launch(grid, block, 0, image, conductance, next, WIDTH, HEIGHT, RATE) != KCC_SUCCESS) {
        fprintf(stderr, "srad: %s\n", kcc_error_message());
        exit(1);
    }
}

static void step_in_c(const float *image, float *conductance, float *next, float speckle) {
    for (int y = 0, i = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++, i++) {
            float centre = image[i];
            float up = image[i - (y > 0) * WIDTH] - centre, down = image[i + (y < HEIGHT - 1) * WIDTH] - centre;
            float left = image[i - (x > 0)] - centre, right = image[i + (x < WIDTH - 1)] - centre;
            float gradient = (up * up + down * down + left * left + right * right) / (centre * centre);
            float laplacian = (up + down + left + right) / centre;
            float mean = 1 + laplacian / 4;
            float variation = (gradient / 2 - laplacian * laplacian / 16) / (mean * mean);
            float c = 1 / (1 + (variation - speckle) / (speckle * (1 + speckle)));
            conductance[i] = c < 0 ? 0 : c > 1 ? 1 : c;
        }
    }
    for (int y = 0, i = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++, i++) {
            int up = i - (y > 0) * WIDTH, down = i + (y < HEIGHT - 1) * WIDTH;
            int left = i - (x > 0), right = i + (x < WIDTH - 1);
            float centre = image[i];
            float flow = conductance[i] * (image[up] - centre) + conductance[down] * (image[down] - centre) +
                         conductance[i] * (image[left] - centre) + conductance[right] * (image[right] - centre);
            next[i] = centre + RATE / 4 * flow;
        }
    }
}

static double milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static float *despeckle(const char *name, Step *step) {
    float *image = speckled_picture(), *conductance = allocate(), *next = allocate();
    double start = milliseconds();
    for (int i = 0; i < STEPS; i++) {
        step(image, conductance, next, measure_speckle(image));
        float *previous = image;
        image = next;
        next = previous;
    }
    printf("%-8s %8.1f ms\n", name, milliseconds() - start);
    free(conductance);
    free(next);
    return image;
}

int main(void) {
    printf("SRAD, %d steps on %dx%d pixels\n", STEPS, WIDTH, HEIGHT);
    float *before = speckled_picture();
    float *after = despeckle("kcc", step_with_kernels), *expected = despeckle("plain C", step_in_c);
    write_picture("before.pgm", before);
    write_picture("after.pgm", after);
    printf("speckle fell from %.5f to %.5f: see before.pgm and after.pgm\n", measure_speckle(before),
           measure_speckle(after));

    // Kernels fuse multiplications and additions, as on a GPU, so the last bits differ.
    for (int i = 0; i < PIXELS; i++) {
        if (!(fabsf(after[i] - expected[i]) <= 1e-4f * expected[i])) {
            printf("FAIL: pixel (%d, %d) is %g, and should be %g\n", i % WIDTH, i / WIDTH, after[i], expected[i]);
            return 1;
        }
    }
    puts("PASS");
    free(before);
    free(after);
    free(expected);
    return 0;
}
