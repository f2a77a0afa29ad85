// Graphs that are captured across two streams, built node by node, and updated. Making one runs nothing.
#include "../check.h"

__global__ void step(u32* p, u32 k) { p[threadIdx.x] = p[threadIdx.x] * 10 + k; }
__global__ void sum(u32* p) { p[2] = p[0] + p[1]; }
void CUDART_CB count(void* calls) { ++*(int*)calls; }

int main() {
  Buf<u32> v(4);
  cudaStream_t a, b;
  cudaEvent_t forked, joined;
  CU(cudaStreamCreate(&a));
  CU(cudaStreamCreate(&b));
  CU(cudaEventCreate(&forked));
  CU(cudaEventCreate(&joined));
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  for (u32 round = 0; round < 2; round++) {
    CU(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
    CU(cudaEventRecord(forked, a));
    CU(cudaStreamWaitEvent(b, forked));
    step<<<1, 1, 0, a>>>(v.d, 1 + round);
    step<<<1, 1, 0, b>>>(v.d + 1, 5);
    CU(cudaEventRecord(joined, b));
    CU(cudaStreamWaitEvent(a, joined));
    sum<<<1, 1, 0, a>>>(v.d);
    CU(cudaStreamEndCapture(a, &graph));
    size_t nodes, roots, edges;
    CU(cudaGraphGetNodes(graph, nullptr, &nodes));
    CU(cudaGraphGetRootNodes(graph, nullptr, &roots));
    CU(cudaGraphGetEdges(graph, nullptr, nullptr, &edges));
    CHECK(nodes == 3 && roots == 2 && edges == 2, round);
    cudaGraphExecUpdateResultInfo info;
    CU(round ? cudaGraphExecUpdate(exec, graph, &info) : cudaGraphInstantiate(&exec, graph));
    CU(cudaGraphDestroy(graph));
    CU(cudaGraphLaunch(exec, b));
    CU(cudaGraphLaunch(exec, b));
  }
  v.down();
  EQ(v[2], 1122u + 5555u, 0);

  // The nodes are added in the reverse of the order that the edges give them.
  int calls = 0;
  u32 k = 3, got[4];
  void* args[] = {&v.d, &k};
  cudaKernelNodeParams launch = {(void*)step, dim3(1), dim3(4), 0, args, nullptr};
  cudaMemsetParams fill = {v.d, 0, 0x0102, 2, 8, 1};
  cudaHostNodeParams host = {count, &calls};
  cudaGraphNode_t node[4];
  CU(cudaGraphCreate(&graph, 0));
  CU(cudaGraphAddMemcpyNode1D(&node[2], graph, nullptr, 0, got, v.d, sizeof got, cudaMemcpyDeviceToHost));
  CU(cudaGraphAddKernelNode(&node[1], graph, nullptr, 0, &launch));
  CU(cudaGraphAddMemsetNode(&node[0], graph, nullptr, 0, &fill));
  CU(cudaGraphAddDependencies(graph, node, node + 1, 2));
  CU(cudaGraphAddHostNode(&node[3], graph, &node[2], 1, &host));
  CU(cudaGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  for (int round = 1; round <= 2; round++) {
    CU(cudaGraphLaunch(exec, a));
    CU(cudaStreamSynchronize(a));
    EQ(got[3], 0x01020102u * 10 + k, round);
    EQ(calls, round, 0);
    k++;
    CU(cudaGraphExecKernelNodeSetParams(exec, node[1], &launch));
  }

  CU(cudaStreamBeginCapture(a, cudaStreamCaptureModeGlobal));
  EQ((int)cudaStreamSynchronize(a), (int)cudaErrorStreamCaptureUnsupported, 0);
  EQ((int)cudaStreamEndCapture(a, &graph), (int)cudaErrorStreamCaptureInvalidated, 0);
  CU(cudaStreamSynchronize(a));
  return pass();
}
