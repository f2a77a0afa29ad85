// All threads read a flag, and thread 0 resets it without waiting for them. On a GPU they have read it by then.
// unchecked: the reset races with the reads
#include "../check.h"

__global__ void take_count(int *count, int *seen) {
  seen[threadIdx.x] = *count;
  if (threadIdx.x == 0) *count = 0;
}

__global__ void count_rounds(int *rounds) {
  __shared__ int again;
  if (threadIdx.x == 0) again = 1;
  for (int round = 0; round < 3; round++) {
    __syncthreads();
    rounds[threadIdx.x] += again;
    if (threadIdx.x == 0) again = round + 2;
  }
}

// The shape of Eigen's full reduction: the first block to arrive opens a semaphore, and the last one closes it.
__global__ void pass_semaphore(unsigned *semaphore, int *closed) {
  if (threadIdx.x == 0) {
    if (atomicCAS(semaphore, 0, 1) == 0) atomicExch(semaphore, 2);
    else while (atomicCAS(semaphore, 2, 2) < 2) {}
  }
  __syncthreads();
  int missed = gridDim.x > 1 && *semaphore < 2;
  for (int offset = 16; offset > 0; offset /= 2) missed += __shfl_down_sync(~0u, missed, offset);
  if (threadIdx.x % 32 == 0) atomicAdd(closed, missed);
  if (gridDim.x > 1 && threadIdx.x == 0) atomicInc(semaphore, gridDim.x + 1);
}

// This one has no race: thread 0 reads only once all others have, so they must not wait for it after their reads.
__global__ void read_in_turn(int *flag, int *turn, int *seen) {
  if (threadIdx.x == 0) while (atomicAdd(turn, 0) < blockDim.x - 1) {}
  __threadfence();
  seen[threadIdx.x] = *flag;
  __threadfence();
  atomicAdd(turn, 1);
  if (threadIdx.x == 0) *flag = 0;
}

int main() {
  const int threads = 256;
  Buf<int> count(1), flag(1), turn(1), seen(threads), seen_in_turn(threads), rounds(threads), closed(1);
  Buf<unsigned> semaphore(1);
  count[0] = flag[0] = 7;
  count.up(), flag.up();
  take_count<<<1, threads>>>(count.d, seen.d);
  count_rounds<<<1, threads>>>(rounds.d);
  pass_semaphore<<<3, threads>>>(semaphore.d, closed.d);
  read_in_turn<<<1, threads>>>(flag.d, turn.d, seen_in_turn.d);
  count.down(), seen.down(), seen_in_turn.down(), rounds.down(), closed.down(), semaphore.down();
  for (int t = 0; t < threads; t++) {
    EQ(seen[t], 7, t);
    EQ(rounds[t], 1 + 2 + 3, t);
    EQ(seen_in_turn[t], 7, t);
  }
  EQ(count[0], 0, 0);
  EQ(closed[0], 0, 0);
  EQ(semaphore[0], 0u, 0);
  return pass();
}
