// CUB's warp and block primitives agree with the C++ standard library.
#include "../cases/check.h"
#include <algorithm>
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/warp/warp_merge_sort.cuh>
#include <cub/warp/warp_reduce.cuh>
#include <cub/warp/warp_scan.cuh>
#include <numeric>
#include <vector>

const int BLOCKS = 3, ITEMS = 4;

struct Less {
  template <class T> __device__ bool operator()(T a, T b) const { return a < b; }
};

// A width that is no power of two takes CUB's paths through shared memory instead of shuffles.
template <class T, int WIDTH, int WARPS> __global__ void by_warp(const T* in, T* sums, T* scans) {
  __shared__ typename cub::WarpReduce<T, WIDTH>::TempStorage reduce[WARPS];
  __shared__ typename cub::WarpScan<T, WIDTH>::TempStorage scan[WARPS];
  int g = blockIdx.x * blockDim.x + threadIdx.x, warp = threadIdx.x / WIDTH;
  T sum = cub::WarpReduce<T, WIDTH>(reduce[warp]).Sum(in[g]);
  if (g % WIDTH == 0) sums[g / WIDTH] = sum;
  cub::WarpScan<T, WIDTH>(scan[warp]).InclusiveSum(in[g], scans[g]);
}

template <class T, int WIDTH, int WARPS> void check_warps() {
  const int n = BLOCKS * WARPS * WIDTH;
  Buf<T> in = random_buf<T>(n, 1000), sums(n / WIDTH), scans(n);
  by_warp<T, WIDTH, WARPS><<<BLOCKS, WARPS * WIDTH>>>(in.d, sums.d, scans.d);
  sums.down(), scans.down();
  for (int i = 0; i < n; i += WIDTH) {
    std::partial_sum(&in[i], &in[i] + WIDTH, &in[i]);
    EQ(sums[i / WIDTH], in[i + WIDTH - 1], i);
  }
  for (int i = 0; i < n; i++) EQ(scans[i], in[i], i);
}

__global__ void sort_by_warp(int* keys) {
  using Sort = cub::WarpMergeSort<int, ITEMS>;
  __shared__ Sort::TempStorage storage[2];
  int mine[ITEMS];
  cub::LoadDirectBlocked(threadIdx.x, keys, mine);
  Sort(storage[threadIdx.x / 32]).Sort(mine, Less());
  cub::StoreDirectBlocked(threadIdx.x, keys, mine);
}

void check_warp_sort() {
  Buf<int> keys = random_buf<int>(64 * ITEMS);
  std::vector<int> want(keys.h, keys.h + keys.n);
  sort_by_warp<<<1, 64>>>(keys.d);
  keys.down();
  for (int i = 0; i < 64 * ITEMS; i += 32 * ITEMS) std::sort(&want[i], &want[i] + 32 * ITEMS);
  for (int i = 0; i < 64 * ITEMS; i++) EQ(keys[i], want[i], i);
}

template <class T, int THREADS, cub::BlockReduceAlgorithm REDUCE, cub::BlockScanAlgorithm SCAN>
__global__ void by_block(const T* in, T* largest, T* scans, T* sorted, int* origins) {
  using Load = cub::BlockLoad<T, THREADS, ITEMS, cub::BLOCK_LOAD_TRANSPOSE>;
  using Reduce = cub::BlockReduce<T, THREADS, REDUCE>;
  using Scan = cub::BlockScan<T, THREADS, SCAN>;
  using Sort = cub::BlockRadixSort<T, THREADS, ITEMS, int>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Reduce::TempStorage reduce;
    typename Scan::TempStorage scan;
    typename Sort::TempStorage sort;
  } storage;
  int start = blockIdx.x * THREADS * ITEMS, from[ITEMS];
  T keys[ITEMS], sums[ITEMS];
  Load(storage.load).Load(in + start, keys);
  __syncthreads();
  T most = Reduce(storage.reduce).Reduce(keys, cub::Max());
  if (threadIdx.x == 0) largest[blockIdx.x] = most;
  __syncthreads();
  Scan(storage.scan).ExclusiveSum(keys, sums);
  cub::StoreDirectBlocked(threadIdx.x, scans + start, sums);
  __syncthreads();
  for (int i = 0; i < ITEMS; i++) from[i] = start + threadIdx.x * ITEMS + i;
  Sort(storage.sort).Sort(keys, from);
  cub::StoreDirectBlocked(threadIdx.x, sorted + start, keys);
  cub::StoreDirectBlocked(threadIdx.x, origins + start, from);
}

template <class T, int THREADS, cub::BlockReduceAlgorithm REDUCE, cub::BlockScanAlgorithm SCAN> void check_blocks() {
  const int tile = THREADS * ITEMS, n = BLOCKS * tile;
  Buf<T> in(n), largest(BLOCKS), scans(n), sorted(n);
  Buf<int> origins(n);
  for (int i = 0; i < n; i++) in[i] = (int)(rnd() % 2000) - 1000;
  in.up();
  by_block<T, THREADS, REDUCE, SCAN><<<BLOCKS, THREADS>>>(in.d, largest.d, scans.d, sorted.d, origins.d);
  largest.down(), scans.down(), sorted.down(), origins.down();
  std::vector<T> sums(n);
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  for (int i = 0; i < n; i += tile) {
    EQ(largest[i / tile], *std::max_element(&in[i], &in[i] + tile), i);
    std::exclusive_scan(&in[i], &in[i] + tile, &sums[i], T());
    std::stable_sort(&order[i], &order[i] + tile, [&](int a, int b) { return in[a] < in[b]; });
  }
  for (int i = 0; i < n; i++) {
    EQ(scans[i], sums[i], i);
    EQ(origins[i], order[i], i);
    EQ(sorted[i], in[order[i]], i);
  }
}

int main() {
  check_warps<int, 32, 3>();
  check_warps<double, 8, 8>();
  check_warps<long long, 32, 1>();
  check_warps<float, 7, 1>();
  check_warp_sort();
  check_blocks<int, 128, cub::BLOCK_REDUCE_WARP_REDUCTIONS, cub::BLOCK_SCAN_WARP_SCANS>();
  check_blocks<float, 96, cub::BLOCK_REDUCE_RAKING, cub::BLOCK_SCAN_RAKING>();
  return pass();
}
