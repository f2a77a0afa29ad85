// IN PRACTICE ONLY. A function may end without the value that it promises, if no caller uses that value.
// args: -w
#include "../check.h"

__host__ __device__ int fill(int *out, int n) {
  for (int i = 0; i < n; i++) out[i] = i + 1;
}
__global__ void fill_rows(int *out, int n) { fill(out + threadIdx.x * n, n); }

int main() {
  Buf<int> out(12);
  fill_rows<<<1, 3>>>(out.d, 4);
  out.down();
  int row[4];
  fill(row, 4);
  for (int i = 0; i < 12; i++) EQ(out[i], row[i % 4], i);
  return pass();
}
