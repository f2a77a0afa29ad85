// The DPX functions give their documented values on both sides: sums wrap, halves stay apart, and a tie picks the first.
#include "../check.h"
// Gives the line of the first mismatch. `zero` hides the operands from the optimizer.
__host__ __device__ int mismatch(int zero) {
#define WANT(condition) if (!(condition)) return __LINE__
  WANT(__vimax3_s32(zero - 3, -1, -2) == -1);
  WANT(__vimax3_u32(zero - 3, 1, 2) == -3u);
  WANT(__vimin3_s32_relu(zero - 3, 1, 2) == 0);
  WANT(__vimax_s32_relu(zero + 4, -1) == 4);
  WANT(__viaddmax_s32(zero + INT_MAX, 1, -5) == -5);
  WANT(__viaddmin_u32(zero - 1, 3, 7) == 2u);
  WANT(__vimin3_s16x2(zero + 0xffff0001u, 0x00020003, 0x00018000) == 0xffff8000u);
  WANT(__vimin3_u16x2(zero + 0xffff0001u, 0x00020003, 0x00018000) == 0x00010001u);
  WANT(__vimin_s16x2_relu(zero + 0xffff0004u, 0x00020003) == 0x00000003u);
  WANT(__viaddmax_u16x2(zero + 0x0001ffffu, 0x00010002, 0) == 0x00020001u);
  WANT(__viaddmax_s16x2_relu(zero + 0x7fff0001u, 0x00010002, 0xfffe0000u) == 0x00000003u);
  bool high, low;
  WANT(__vibmax_s32(zero + 2, 2, &low) == 2 && low);
  WANT(__vibmin_u32(zero - 1, 2, &low) == 2u && !low);
  WANT(__vibmax_s16x2(zero + 0x0005ffffu, 0x00050000, &high, &low) == 0x00050000u && high && !low);
  WANT(__vibmin_u16x2(zero + 0xffff0001u, 0x00050002, &high, &low) == 0x00050001u && !high && low);
  return 0;
}
__global__ void try_all(int* lines) { lines[threadIdx.x] = mismatch(lines[threadIdx.x]); }
int main() {
  EQ(mismatch(0), 0, 0);
  Buf<int> lines(32);
  try_all<<<1, 32>>>(lines.d);
  lines.down();
  for (int t = 0; t < 32; t++) EQ(lines[t], 0, t);
  return pass();
}
