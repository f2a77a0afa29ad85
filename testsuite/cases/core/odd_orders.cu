// Threads that walk memory down columns or backwards, with guards, a barrier, and blocks that are not square.
#include "../check.h"
#include <initializer_list>
const int W = 45, H = 70, N = W * H;
__global__ void down_columns(const u32* in, u32* out) {
  __shared__ u32 s[1024];
  int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
  int mine = threadIdx.x * blockDim.y + threadIdx.y;
  bool inside = row < H && column < W;
  s[mine] = inside ? in[row * W + column] : 0;
  __syncthreads();
  if (inside) out[row * W + column] = s[mine] * 3 + s[threadIdx.x * blockDim.y] + blockDim.x * 1000 + blockDim.y;
}
__global__ void backwards(const float* in, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n && i % 5 != 3) out[n - 1 - i] = in[n - 1 - i] + in[i] * 2;
}
int main() {
  Buf<u32> in = random_buf(N), out(N);
  for (dim3 block : {dim3(3, 40), dim3(32, 16), dim3(7, 1)}) {
    down_columns<<<dim3(H / block.x + 1, W / block.y + 1), block>>>(in.d, out.d);
    out.down();
    for (int i = 0; i < N; i++) EQ(out[i], in[i] * 3 + in[i - i % W % block.y] + block.x * 1000 + block.y, i);
  }
  Buf<float> from = random_buf<float>(N, 1000), to(N);
  backwards<<<N / 100 + 1, 100>>>(from.d, to.d, N);
  to.down();
  for (int i = 0; i < N; i++) EQ(to[N - 1 - i], i % 5 != 3 ? from[N - 1 - i] + from[i] * 2 : 0, i);
  return pass();
}
