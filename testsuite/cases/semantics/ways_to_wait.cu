// Every kind of loop that waits for another thread ends. Each kernel lets its threads count, one at a time.
// unchecked: a flag that is read without volatile is a data race.
// not through PTX: PTX does not show the `asm` statements that keep a plain load in its loop.
#include "../check.h"

struct State {
  u32 lock, count;
  u32 seen[256];
  unsigned long long tickets;
};

__device__ void count_and_unlock(State* s) {
  __threadfence();
  *(volatile u32*)&s->count = *(volatile u32*)&s->count + 1;
  __threadfence();
  atomicExch(&s->lock, 0);
}

__global__ void draw_zero(State* s) {
  while (atomicAdd(&s->lock, 1) != 0) {}
  count_and_unlock(s);
}

__global__ void draw_below_one(State* s) {
  while (atomicInc(&s->lock, ~0u) > 0) {}
  count_and_unlock(s);
}

__device__ State* global_state;
__global__ void publish(State* s) { global_state = s; }
__global__ void give_back(State*) {
  while (atomicAdd(&global_state->lock, 1) >= 1) {
    atomicSub(&global_state->lock, 1);
    __nanosleep(50 + 20 * threadIdx.x);
  }
  atomicAdd(&global_state->count, 1);
  atomicSub(&global_state->lock, 1);
}

// The address that is read back is the one that was written, though no compiler can tell.
__global__ void read_back(State* s) {
  u32 rank = blockIdx.x * blockDim.x + threadIdx.x;
  do s->seen[rank] = atomicCAS(&s->lock, 0, 1);
  while (s->seen[(rank + 256 * gridDim.x) % 256]);
  count_and_unlock(s);
}

__device__ bool try_lock(u32* lock) { return atomicExch(lock, 1) == 0; }
__device__ bool (*attempt)(u32*) = try_lock;
__global__ void through_pointer(State* s) {
  while (!attempt(&s->lock)) {}
  count_and_unlock(s);
}

// IN PRACTICE ONLY: a plain flag in shared memory is read anew after anything that stops the compiler.
template <int how> __global__ void plain_flag(State* s) {
  __shared__ int ready;
  if (threadIdx.x == 0) ready = 0;
  __syncthreads();
  if (threadIdx.x < 32) {
    while (!ready) {
      if (how == 0) __syncwarp();
      if (how == 1) asm volatile("" ::: "memory");
    }
  } else {
    ready = 1;
  }
  atomicAdd(&s->count, 1);
}

// IN PRACTICE ONLY: the same for a flag whose neighbour the loop writes, and for a load in volatile assembly.
template <bool in_ptx> __global__ void flag_in_array(State* s) {
  __shared__ int flags[2];
  if (threadIdx.x == 0) flags[0] = 0;
  __syncthreads();
  if (threadIdx.x >= 32) flags[0] = 1;
  for (int seen = threadIdx.x >= 32; !seen;) {
    if (in_ptx) {
      asm volatile("ld.shared.u32 %0, [%1];" : "=r"(seen) : "r"(u32(__cvta_generic_to_shared(flags))));
    } else {
      flags[1] = 1;
      __syncwarp();
      seen = flags[0];
    }
  }
  atomicAdd(&s->count, 1);
}

// Each block raises its flag, and waits until its threads see all of them.
__global__ void all_flags(State* s) {
  if (threadIdx.x == 0) atomicExch(s->seen + blockIdx.x, 1);
  while (!__syncthreads_and(threadIdx.x >= gridDim.x || s->seen[threadIdx.x])) {}
  atomicAdd(&s->count, 1);
}

// The counter would take for ever to reach the bound, which another thread lowers.
__global__ void lowered_bound(State* s) {
  volatile u32* stop = &s->lock;
  if (threadIdx.x == 32) *stop = 1;
  if (threadIdx.x == 0)
    for (long long i = 0; i < (long long)(1 - *stop) << 62; i++) s->seen[0] = i;
  atomicAdd(&s->count, 1);
}

// The bound is read in one arm of a branch, as every access is under --check.
__global__ void lowered_bound_in_branch(State* s) {
  volatile u32* stop = &s->lock;
  if (threadIdx.x == 32) *stop = 1;
  if (threadIdx.x == 0)
    for (long long i = 0; i < (i % 4 == 3 ? (long long)(1 - *stop) : 1) << 62; i++) s->seen[0] = i;
  atomicAdd(&s->count, 1);
}

// The same for tickets, which another thread moves past their bound.
template <bool by_adding, unsigned long long closed> __global__ void closed_queue(State* s) {
  if (threadIdx.x == 0)
    while (atomicAdd(&s->tickets, 1) < closed) {}
  else if (threadIdx.x == 32)
    by_adding ? atomicAdd(&s->tickets, closed) : atomicOr(&s->tickets, closed);
  atomicAdd(&s->count, 1);
}

__global__ void emptied_queue(State* s) {
  if (threadIdx.x == 0)
    while ((long long)atomicAdd(&s->tickets, -1ull) > -(1ll << 62)) {}
  else if (threadIdx.x == 32)
    atomicExch(&s->tickets, -(1ll << 62));
  atomicAdd(&s->count, 1);
}

void expect_count(void (*kernel)(State*), int blocks, int threads, int line) {
  Buf<State> state(1);
  publish<<<1, 1>>>(state.d);
  kernel<<<blocks, threads>>>(state.d);
  state.down();
  EQ(state[0].count, u32(blocks * threads), line);
}

int main() {
  expect_count(draw_zero, 2, 40, __LINE__);
  expect_count(draw_below_one, 2, 40, __LINE__);
  expect_count(give_back, 1, 6, __LINE__);
  expect_count(read_back, 2, 40, __LINE__);
  expect_count(through_pointer, 2, 40, __LINE__);
  expect_count(plain_flag<0>, 2, 64, __LINE__);
  expect_count(plain_flag<1>, 2, 64, __LINE__);
  expect_count(flag_in_array<false>, 2, 64, __LINE__);
  expect_count(flag_in_array<true>, 2, 64, __LINE__);
  expect_count(all_flags, 16, 32, __LINE__);
  expect_count(lowered_bound, 1, 64, __LINE__);
  expect_count(lowered_bound_in_branch, 1, 64, __LINE__);
  expect_count(closed_queue<true, 1ull << 62>, 1, 64, __LINE__);
  expect_count(closed_queue<false, ~0ull << 32>, 1, 64, __LINE__);
  expect_count(emptied_queue, 1, 64, __LINE__);
  return pass();
}
