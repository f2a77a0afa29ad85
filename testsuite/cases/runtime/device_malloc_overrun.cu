// A kernel that writes past what it got from malloc harms only the device's heap, and the process goes on.
// unchecked: the stores are out of bounds
// kcc only: on a GPU the overrun may damage the heap's own records.
#include "../check.h"
#include <string>

__global__ void overrun(int length, int *done) {
  char *pieces[8];
  for (char *&piece : pieces) piece = (char *)malloc(24);
  for (char *piece : pieces) memset(piece, 0xff, length);
  for (char *piece : pieces) free(piece);
  atomicAdd(done, 1);
}

int main() {
  Buf<int> done(1);
  for (int round = 0; round < 4; round++) {
    overrun<<<2, 32>>>(4000, done.d);
    done.down();
    EQ(std::string(100 << round, 'x').size(), size_t(100) << round, round);
  }
  EQ(done[0], 4 * 64, 0);
  return pass();
}
