// Launches with spaces among their angle brackets, as nvcc takes them, here and in an included file.
#include "../check.h"
#include "spaced_launch.cuh"

int main() {
  Buf<int> out(8);
  add<int> << <1, 16 >> 1 >> > (out.d, 1);
  add_ten(out.d);
  out.down();
  for (int i = 0; i < 8; i++) EQ(out[i], i < 4 ? 11 : 1, i);
  EQ(strlen("<< <"), 4u, 0);
  EQ("<< <"[2], ' ', 0);
  return pass();
}
