// Transposes a matrix through shared memory, with two classic mistakes. transpose.stderr is what --check says of them.
#include <stdio.h>

const int TILE = 16, N = 40;

__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[TILE][TILE];
  int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
  tile[threadIdx.y][threadIdx.x] = 0;
  __syncthreads();

  // N is no multiple of TILE, and y is not tested.
  if (x < N) tile[threadIdx.y][threadIdx.x] = in[y * N + x];

  // A __syncthreads() is missing here.

  x = blockIdx.y * TILE + threadIdx.x, y = blockIdx.x * TILE + threadIdx.y;
  if (x < N && y < N) out[y * N + x] = tile[threadIdx.x][threadIdx.y];
}

int main() {
  float *in, *out;
  cudaMallocManaged(&in, N * N * sizeof(float));
  cudaMallocManaged(&out, N * N * sizeof(float));
  for (int i = 0; i < N * N; i++) in[i] = i;
  int tiles = (N + TILE - 1) / TILE;
  transpose<<<dim3(tiles, tiles), dim3(TILE, TILE)>>>(in, out);
  cudaDeviceSynchronize();
  printf("out[1] is %g, and should be %d\n", out[1], N);
}
