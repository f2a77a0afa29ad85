// Warps are cut from the threads in rank order, so they span rows, and the last may be partial.
#include "../check.h"
const int MOST = 1024;
__device__ int own_place() { return threadIdx.x | threadIdx.y << 10 | threadIdx.z << 20; }
// What stays a call has to be told which thread makes it.
__device__ int (*place)() = own_place;
struct Seen {
  int first_place, sum, total;
  u32 odd_rows;
};
__global__ void survey(Seen* seen) {
  __shared__ int sums[MOST / 32];
  int count = blockDim.x * blockDim.y * blockDim.z;
  int rank = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z), lane = rank % 32;
  int width = min(count - (rank - lane), 32);
  u32 members = 0xffffffffu >> (32 - width);
  seen[rank].first_place = __shfl_sync(members, place(), 0);
  seen[rank].odd_rows = __ballot_sync(members, threadIdx.y & 1);
  int sum = threadIdx.x;
  for (int distance = 1; distance < 32; distance *= 2) {
    int below = __shfl_up_sync(members, sum, distance);
    if (lane >= distance) sum += below;
  }
  seen[rank].sum = sum;
  if (lane == width - 1) sums[rank / 32] = sum;
  __syncthreads();
  int total = 0;
  for (int warp = 0; warp * 32 < count; warp++) total += sums[warp];
  seen[rank].total = total;
}
int main() {
  const dim3 shapes[] = {{16, 16}, {10, 10}, {5, 3, 2}, {1, 1, 33}, {100}, {48, 2, 3}, {8, 8, 16}, {32, 3}, {1}};
  for (dim3 block : shapes) {
    Buf<Seen> seen(MOST + 1);
    survey<<<1, block>>>(seen.d);
    seen.down();
    int count = block.x * block.y * block.z;
    auto x = [&](int rank) { return int(rank % block.x); };
    auto y = [&](int rank) { return int(rank / block.x % block.y); };
    auto z = [&](int rank) { return int(rank / block.x / block.y); };
    for (int rank = 0; rank < count; rank++) {
      int first = rank / 32 * 32, sum = 0;
      u32 odd_rows = 0;
      for (int other = first; other < min(first + 32, count); other++) {
        odd_rows |= u32(y(other) & 1) << (other - first);
        if (other <= rank) sum += x(other);
      }
      EQ(seen[rank].first_place, x(first) | y(first) << 10 | z(first) << 20, rank);
      EQ(seen[rank].odd_rows, odd_rows, rank);
      EQ(seen[rank].sum, sum, rank);
      EQ(seen[rank].total, count * int(block.x - 1) / 2, rank);
    }
    EQ(seen[count].sum, 0, count);
  }
  return pass();
}
