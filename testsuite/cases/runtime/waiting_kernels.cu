// A kernel may wait for the host, or for a kernel in another stream. Meanwhile its stream holds later work back.
#include "../check.h"

__global__ void await(volatile int* flag, int* out) {
  while (!*flag) {}
  atomicAdd(out, 1);
}
__global__ void raise_flag(volatile int* flag) { *flag = 1; }
__global__ void copy_one(const int* from, int* to) { *to = *from; }

void CUDART_CB await_host(void* flag) { while (!__atomic_load_n((int*)flag, __ATOMIC_ACQUIRE)) {} }
void CUDART_CB note(cudaStream_t, cudaError_t status, void* out) { *(int*)out = status == cudaSuccess ? 7 : -1; }

int main() {
  int *flag, *data;
  CU(cudaHostAlloc(&flag, 4 * sizeof(int), cudaHostAllocMapped));
  CU(cudaMallocManaged(&data, 4 * sizeof(int)));
  memset(flag, 0, 4 * sizeof(int)), memset(data, 0, 4 * sizeof(int));
  cudaStream_t a, b, blocking;
  cudaEvent_t start, end;
  CU(cudaStreamCreateWithFlags(&a, cudaStreamNonBlocking));
  CU(cudaStreamCreateWithPriority(&b, cudaStreamNonBlocking, -1));
  CU(cudaStreamCreate(&blocking));
  CU(cudaEventCreate(&start));
  CU(cudaEventCreate(&end));

  // For the host. A pageable source may be reused as soon as the call returns.
  CU(cudaEventRecord(start, a));
  await<<<5, 33, 0, a>>>(flag, data);
  int pageable = 41;
  CU(cudaMemcpyAsync(data + 1, &pageable, sizeof(int), cudaMemcpyHostToDevice, a));
  pageable = 0;
  CU(cudaEventRecord(end, a));
  CU(cudaStreamWaitEvent(b, end));
  copy_one<<<1, 1, 0, b>>>(data, data + 2);
  float ms;
  EQ((int)cudaStreamQuery(a), (int)cudaErrorNotReady, 0);
  EQ((int)cudaStreamQuery(b), (int)cudaErrorNotReady, 0);
  EQ((int)cudaEventQuery(end), (int)cudaErrorNotReady, 0);
  EQ((int)cudaEventElapsedTime(&ms, start, end), (int)cudaErrorNotReady, 0);
  CU(cudaStreamQuery(0));
  CU(cudaGetLastError());
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
  CU(cudaStreamSynchronize(b));
  CU(cudaEventElapsedTime(&ms, start, end));
  CHECK(ms > 0, 0);
  EQ(data[1], 41, 0);
  EQ(data[2], 5 * 33, 0);

  // For another stream.
  await<<<2, 1, 0, a>>>(flag + 1, data);
  raise_flag<<<1, 1, 0, b>>>(flag + 1);
  CU(cudaDeviceSynchronize());
  EQ(data[0], 5 * 33 + 2, 0);

  // The legacy stream waits for a blocking one, which finishes its work even if it is destroyed.
  CU(cudaLaunchHostFunc(blocking, await_host, flag + 2));
  CU(cudaStreamAddCallback(blocking, note, data + 3, 0));
  CU(cudaStreamDestroy(blocking));
  copy_one<<<1, 1>>>(data + 3, data);
  EQ((int)cudaStreamQuery(0), (int)cudaErrorNotReady, 0);
  __atomic_store_n(flag + 2, 1, __ATOMIC_RELEASE);
  CU(cudaMemcpy(&pageable, data, sizeof(int), cudaMemcpyDeviceToHost));
  EQ(pageable, 7, 0);
  return pass();
}
