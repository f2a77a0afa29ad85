// CUB's device-wide reduce, scan and radix sort agree with the C++ standard library, in one tile and in many.
#include "../cases/check.h"
#include <algorithm>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <numeric>
#include <vector>

// The first call asks how much storage the second needs.
template <class Algorithm> void run(Algorithm algorithm) {
  size_t bytes = 0;
  void* storage = nullptr;
  CU(algorithm(storage, bytes));
  CU(cudaMalloc(&storage, bytes));
  CU(algorithm(storage, bytes));
  CU(cudaFree(storage));
}

// Blocks pass on sums of 8 bytes together with a flag, in single accesses of 16.
template <class T> void check_sums(int n) {
  Buf<T> in = random_buf<T>(n, 1000), total(1), scans(n);
  run([&](void* storage, size_t& bytes) { return cub::DeviceReduce::Sum(storage, bytes, in.d, total.d, n); });
  run([&](void* storage, size_t& bytes) { return cub::DeviceScan::InclusiveSum(storage, bytes, in.d, scans.d, n); });
  total.down(), scans.down();
  std::partial_sum(in.h, in.h + n, in.h);
  EQ(total[0], in[n - 1], n);
  for (int i = 0; i < n; i++) EQ(scans[i], in[i], i);
}

void check_sort(int n) {
  Buf<float> keys(n), sorted(n);
  Buf<int> order(n), origins(n);
  for (int i = 0; i < n; i++) keys[i] = (int)(rnd() % 100000) / 7.f - 5000, order[i] = i;
  keys.up(), order.up();
  run([&](void* storage, size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys.d, sorted.d, order.d, origins.d, n);
  });
  sorted.down(), origins.down();
  std::stable_sort(order.h, order.h + n, [&](int a, int b) { return keys[a] < keys[b]; });
  for (int i = 0; i < n; i++) {
    EQ(origins[i], order[i], i);
    EQ(sorted[i], keys[order[i]], i);
  }
}

int main() {
  for (int n : {1, 777, 300001}) {
    check_sums<int>(n);
    check_sums<double>(n);
    check_sort(n);
  }
  return pass();
}
