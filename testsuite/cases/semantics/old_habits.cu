// IN PRACTICE ONLY: shared addresses wrap at 32 bits, and the last warp of a reduction needs no volatile.
// unchecked: the tails of the reductions are data races.
#include "../check.h"
#include <initializer_list>

const int N = 128;

template <class T> __global__ void wrapped(u32 minus_one, u32 huge, int* out) {
  __shared__ T fixed[N];
  extern __shared__ long long dynamic[];
  u32 t = threadIdx.x;
  T* end = fixed + N;
  fixed[t] = t;
  (dynamic + N)[~t] = 1000 * t;
  __syncthreads();
  int sum = end[~t] + dynamic[t];              // strided
  sum += end[~(t * 5 % N)] + end[minus_one];  // scattered, and uniform
  sum += (fixed + 1)[t + huge / sizeof(T) * 2 + minus_one];
  for (T* p = end; p != end + 3ull * minus_one; p += minus_one) sum += p[0xffffffffu];
  out[t] = sum;
}

__global__ void halving(const int* in, int* out) {
  __shared__ int s[N];
  int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  if (t < 64) s[t] += s[t + 64];
  __syncthreads();
  for (int half = 32; half > 0; half /= 2)
    if (t < half) s[t] += s[t + half];
  if (t == 0) *out = s[0];
}

// Only the program knows that the second loop starts at 32.
template <class Stride> __global__ void two_loops(const int* in, int* out) {
  extern __shared__ char raw[];
  int* s = (int*)((size_t(raw) + 15) & ~size_t(15));
  int t = threadIdx.x;
  s[t] = in[t];
  __syncthreads();
  Stride half = blockDim.x / 2;
  for (; half > 32; half /= 2) {
    if (t < half) s[t] += s[t + half];
    __syncthreads();
  }
  for (; half > 0; half /= 2)
    if (t < half) s[t] += s[t + half];
  if (t == 0) *out = s[0];
}

__global__ void signed_lanes(const int* in, int* out) {
  __shared__ int s[N];
  int t = threadIdx.x, lane = int(blockIdx.x * blockDim.x + t) % 32;
  s[t] = in[t];
  __syncthreads();
  if (lane < 16) s[t] += s[t + 16];
  if (lane < 8) s[t] += s[t + 8];
  if (lane < 4) s[t] += s[t + 4];
  if (lane < 2) s[t] += s[t + 2];
  if (lane < 1) s[t] += s[t + 1];
  __syncthreads();
  if (t == 0) *out = s[0] + s[32] + s[64] + s[96];
}

const int COLUMNS = 17;
__global__ void column_sums(const int* in, int* out) {
  extern __shared__ int rows[];
  for (int c = 0; c < COLUMNS; c++) rows[COLUMNS * threadIdx.x + c] = c ? 0 : in[threadIdx.x];
  rows[COLUMNS * threadIdx.x + threadIdx.x % COLUMNS] += 1;
  __syncthreads();
  if (threadIdx.x < COLUMNS) {
    int sum = 0;
    for (int i = threadIdx.x; i < blockDim.x * COLUMNS; i += COLUMNS) sum += rows[i];
    rows[threadIdx.x] = sum;
  }
  if (!threadIdx.x) {
    *out = -N;
    for (int c = 0; c < COLUMNS; c++) *out += rows[c];
  }
}

__device__ void add_up(int* s, int t) {
  for (int half = 32; half > 0; half /= 2)
    if (t < half) s[t] += s[t + half];
}
__device__ void clear(int* s, int t) { s[t] = 0; }
__device__ void (*steps[])(int*, int) = {clear, add_up};

__global__ void through_pointer(const int* in, int* out) {
  __shared__ int s[N / 2];
  int t = threadIdx.x;
  if (t < N / 2) s[t] = in[t] + in[t + N / 2];
  __syncthreads();
  steps[gridDim.x](s, t);
  if (t == 0) *out = s[0];
}

int main() {
  Buf<int> out(N);
  for (auto kernel : {wrapped<int>, wrapped<short>, wrapped<double>}) {
    kernel<<<1, N, N * sizeof(long long)>>>(~0u, 1u << 31, out.d);
    out.down();
    for (int t = 0; t < N; t++) EQ(out[t], 1001 * (N - 1 - t) + (N - 1 - t * 5 % N) + (N - 1) + t + 3 * (N - 2), t);
  }

  auto in = random_buf<int>(N, 1000);
  int total = 0;
  for (int i = 0; i < N; i++) total += in[i];
  int which = 0;
  for (auto kernel : {halving, two_loops<int>, two_loops<u32>, signed_lanes, column_sums, through_pointer}) {
    kernel<<<1, N, N * COLUMNS * sizeof(int)>>>(in.d, out.d);
    out.down();
    EQ(out[0], total, which++);
  }
  return pass();
}
