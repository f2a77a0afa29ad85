// Makes each clang write the syntax that is its own. It needs no headers, and one thread stores 1 if all is well.
// For clang 10, 14, 19, 22 and 23, the files beside it come from these commands, at -O1 for even versions and -O2 for
// odd ones:
//
//   clang -x cuda -std=c++11 --cuda-device-only --cuda-gpu-arch=sm_70 -nocudainc -nocudalib -Xclang -target-feature -Xclang +ptx63 \
//       -O2 -g -fno-ident -fdebug-compilation-dir . -fno-discard-value-names -c -emit-llvm features.cu -o clangN.bc
//   clang --target=nvptx64-nvidia-cuda -fno-discard-value-names -Xclang -disable-llvm-passes -S -emit-llvm clangN.bc
#define __device__ __attribute__((device))
#define __noinline__ __attribute__((noinline))

struct Pair {
    float x;
    short y[3];
};

struct Shape {
    __device__ virtual int sides() const { return 0; }
};
struct Square : Shape {
    __device__ int sides() const override { return 4; }
};

__attribute__((constant)) float weights[3] = {0.1f, -__builtin_inff(), 3.0f};
__device__ int counter = 5;
__device__ int *pointer = &counter;

__device__ __noinline__ int ask(const Shape *shape) { return shape->sides(); }
__device__ __noinline__ Pair scale(Pair pair, float by) { return {pair.x * by + 1.0f, {pair.y[2], pair.y[1], pair.y[0]}}; }

extern "C" __attribute__((global, launch_bounds(64))) void check(int *out, Pair zeros) {
    __attribute__((shared)) int tile[8];
    unsigned thread = __nvvm_read_ptx_sreg_tid_x();
    tile[thread + 2] = 7;
    __syncthreads();
    int ok = __nvvm_bar0_and(tile[2] == 7);

    zeros.x += 2.0f;
    zeros.y[2] = -3;
    Pair pair = scale(zeros, weights[thread + 2]);
    ok &= pair.x == 7.0f && pair.y[0] == -3 && weights[thread] == 0.1f && weights[thread + 1] < -1e38f;

    Square square;
    Shape shape;
    ok &= ask(thread ? &shape : &square) == 4;
    ok &= __nvvm_atom_add_gen_i(pointer, 2) == 5 && __nvvm_atom_cas_gen_i(&counter, 7, 1) == 7;
    ok &= __nvvm_shfl_sync_idx_i32(1, counter, 0, 31) == 1;

    unsigned __int128 wide = (unsigned __int128)(~0ull - thread) * (3 + thread);
    ok &= (unsigned long long)(wide >> 64) == 2;

    unsigned reversed;
    asm("brev.b32 %0, %1;" : "=r"(reversed) : "r"(thread + 1));
    switch (reversed >> 28) {
    case 1: ok = 2; break;
    case 8: ok &= __builtin_popcount(reversed) == 1; break;
    default: ok = 3;
    }
    *out = ok;
}
