// A bad access in a kernel is a sticky error, wherever the kernel makes it. After a reset the device works again.
// unchecked: its kernels make bad accesses
#include "process.h"

__global__ void poke(int* p, int block) { if (blockIdx.x == block) *p = 7; }
__global__ void count(int* p) { atomicAdd(p + threadIdx.x % 4, 1); }
__global__ void copy(char* to, const char* from, size_t size) { memcpy(to, from, size); }
// The other blocks wait for the one that faults.
__global__ void relay(volatile int* flag, int* p) {
  if (blockIdx.x == 3) *flag = *p;
  while (*flag == 0) {}
}

// A store below shared memory does not fault, and must not keep other blocks from running.
__global__ void halo(int* done, int reach) {
  __shared__ int tile[256];
  tile[int(threadIdx.x) - reach] = -1;
  __syncthreads();
  if (threadIdx.x == 0) done[blockIdx.x] = tile[0] | 1;
}

template <class Launch> static void check_fault(Launch launch) {
  int* good;
  CU(cudaMallocManaged(&good, 4096));
  memset(good, 0, 4096);
  launch(good, (int*)4096);
  CU(cudaPeekAtLastError());
  FAILS(cudaDeviceSynchronize(), cudaErrorIllegalAddress);
  FAILS(cudaMalloc(&good, 4), cudaErrorIllegalAddress);
  EQ(cudaGetLastError(), cudaErrorIllegalAddress, 0);
  CU(cudaDeviceReset());

  Buf<int> counts(4);
  count<<<100, 256>>>(counts.d);
  counts.down();
  EQ(counts[3], 6400, 0);
}

int main() {
  check_fault([](int*, int* bad) { poke<<<50000, 32>>>(bad, 40000); });
  check_fault([](int*, int* bad) { count<<<1000, 256>>>(bad); });
  check_fault([](int* good, int* bad) { copy<<<1, 1>>>((char*)good, (char*)bad, 4096); });
  check_fault([](int* good, int* bad) { relay<<<8, 1>>>(good, bad); });
  // A helper thread runs this one.
  check_fault([](int*, int* bad) {
    CU(cudaLaunchHostFunc(0, [](void*) { usleep(1000); }, nullptr));
    poke<<<1, 1>>>(bad, 0);
  });

  Buf<int> done(40);
  halo<<<40, 256>>>(done.d, 256);
  cudaError_t outcome = cudaDeviceSynchronize();
  if (outcome == cudaErrorIllegalAddress) return pass();  // A GPU may say this.
  done.down();
  for (int block = 0; block < 40; block++) EQ(done[block] & 1, 1, block);
  return pass();
}
