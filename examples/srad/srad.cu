// Speckle-reducing anisotropic diffusion (Yu and Acton, 2002). One step is two kernels: the first finds how freely
// each pixel may be smoothed, which is least at edges, and the second smooths. Blocks are TILE x TILE threads.
#define TILE 16

// A block's pixels, with a border of one. Pixels beyond the image repeat its edge.
typedef float Tile[TILE + 2][TILE + 2];

static __device__ int clamp(int value, int limit) { return value < 0 ? 0 : value >= limit ? limit - 1 : value; }

static __device__ void load(Tile tile, const float *image, int width, int height) {
    int left = blockIdx.x * TILE - 1, top = blockIdx.y * TILE - 1, tx = threadIdx.x;
    for (int y = threadIdx.y; y < TILE + 2; y += TILE) {
        const float *row = image + clamp(top + y, height) * width;
        if (left + 1 + tx < width) tile[y][1 + tx] = row[left + 1 + tx];
        else tile[y][1 + tx] = row[width - 1];
        if (tx == 0) {
            tile[y][0] = row[clamp(left, width)];
            tile[y][TILE + 1] = row[clamp(left + TILE + 1, width)];
        }
    }
}

// `speckle` is the variance of a region of even brightness, over the square of its mean.
__global__ void srad_conductance(const float *image, float *conductance, int width, int height, float speckle) {
    __shared__ Tile pixels;
    load(pixels, image, width, height);
    __syncthreads();

    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    if (x >= width || y >= height) return;
    int tx = threadIdx.x + 1, ty = threadIdx.y + 1;
    float centre = pixels[ty][tx];
    float up = pixels[ty - 1][tx] - centre, down = pixels[ty + 1][tx] - centre;
    float left = pixels[ty][tx - 1] - centre, right = pixels[ty][tx + 1] - centre;

    float gradient = (up * up + down * down + left * left + right * right) / (centre * centre);
    float laplacian = (up + down + left + right) / centre;
    float mean = 1 + laplacian / 4;
    float variation = (gradient / 2 - laplacian * laplacian / 16) / (mean * mean);
    float c = 1 / (1 + (variation - speckle) / (speckle * (1 + speckle)));
    conductance[y * width + x] = c < 0 ? 0 : c > 1 ? 1 : c;
}

__global__ void srad_diffuse(const float *image, const float *conductance, float *next, int width, int height,
                             float rate) {
    __shared__ Tile pixels, c;
    load(pixels, image, width, height);
    load(c, conductance, width, height);
    __syncthreads();

    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    if (x >= width || y >= height) return;
    int tx = threadIdx.x + 1, ty = threadIdx.y + 1;
    float centre = pixels[ty][tx];
    float flow = c[ty][tx] * (pixels[ty - 1][tx] - centre) + c[ty + 1][tx] * (pixels[ty + 1][tx] - centre) +
                 c[ty][tx] * (pixels[ty][tx - 1] - centre) + c[ty][tx + 1] * (pixels[ty][tx + 1] - centre);
    next[y * width + x] = centre + rate / 4 * flow;
}
