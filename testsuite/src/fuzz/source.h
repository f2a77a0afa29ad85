// What generated functions are made of: operations that have one defined result for all operands, on both sides.
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <type_traits>

#define BOTH __host__ __device__ inline

typedef int8_t i8;
typedef uint8_t u8;
typedef int16_t i16;
typedef uint16_t u16;
typedef int32_t i32;
typedef uint32_t u32;
typedef int64_t i64;
typedef uint64_t u64;
typedef __int128 i128;
typedef unsigned __int128 u128;
typedef u8 bytes4 __attribute__((ext_vector_type(4)));
typedef u32 words4 __attribute__((ext_vector_type(4)));

// An unsigned type in which arithmetic on T wraps, and is not promoted to int.
template <class T> using Wrapping = std::conditional_t<sizeof(T) == 16, u128, std::conditional_t<sizeof(T) == 8, u64, u32>>;
template <class T> constexpr int bits = 8 * sizeof(T);
template <class T> constexpr bool is_float = std::is_floating_point<T>::value;

template <class T> BOTH T add(T a, T b) { return Wrapping<T>(a) + Wrapping<T>(b); }
template <class T> BOTH T sub(T a, T b) { return Wrapping<T>(a) - Wrapping<T>(b); }
template <class T> BOTH T mul(T a, T b) { return Wrapping<T>(a) * Wrapping<T>(b); }
template <class T> BOTH T quotient(T a, T b) { return b == 0 || b == T(-1) ? a : T(a / b); }
template <class T> BOTH T modulo(T a, T b) { return b == 0 || b == T(-1) ? b : T(a % b); }
template <class T> BOTH T left(T a, T b) { return Wrapping<T>(a) << (b & (bits<T> - 1)); }
template <class T> BOTH T right(T a, T b) { return a >> (b & (bits<T> - 1)); }
template <class T> BOTH T rotate(T a, T b) { return left(a, b) | right(a, sub(T(0), b)); }
template <class T> BOTH T least(T a, T b) { return a < b ? a : b; }
template <class T> BOTH T greatest(T a, T b) { return a > b ? a : b; }
template <class T> BOTH T distance(T a, T b) { return a > b ? sub(a, b) : sub(b, a); }
template <class T> BOTH T monus(T a, T b) { return a > b ? sub(a, b) : T(0); }
template <class T> BOTH T order(T a, T b) { return (a > b) - (a < b); }
template <class T> BOTH T checked_add(T a, T b) { return __builtin_add_overflow(a, b, &a) ? T(-1) : a; }
template <class T> BOTH T checked_sub(T a, T b) { return __builtin_sub_overflow(a, b, &a) ? T(7) : a; }
template <class T> BOTH T checked_mul(T a, T b) {
    std::conditional_t<sizeof(T) == 16, i64, T> x = a, y = b;
    return __builtin_mul_overflow(x, y, &x) ? b : T(x);
}
template <class T> BOTH T magnitude(T a) { return a < 0 ? sub(T(0), a) : a; }
template <class T> BOTH T ones(T a) { return sizeof a > 4 ? __builtin_popcountll(a) : __builtin_popcount(a); }
template <class T> BOTH T leading(T a) { return u64(a) ? __builtin_clzll(a) : 64; }
template <class T> BOTH T trailing(T a) { return u32(a) ? __builtin_ctz(a) : 32; }
template <class T> BOTH T swapped(T a) { return sizeof a > 4 ? __builtin_bswap64(a) : sizeof a > 2 ? __builtin_bswap32(a) : __builtin_bswap16(a); }
template <class T> BOTH T reversed(T a) { return sizeof a > 4 ? __builtin_bitreverse64(a) : sizeof a > 1 ? __builtin_bitreverse32(a) : __builtin_bitreverse8(a); }

template <class To, class From> BOTH To cast(From a) {
    if constexpr (is_float<From> && !is_float<To>) return a > -2e9 && a < 2e9 ? To(i32(a)) : a > 0 && a < 1e19 ? To(u64(a)) : To(3);
    else if constexpr (is_float<To> && sizeof(From) == 16) return To(i64(a));
    else return To(a);
}

template <class T> BOTH void mix(u64 &hash, T value) {
    u64 parts[2] = {};
    if (value == value) memcpy(parts, &value, sizeof value);
    hash = (hash * 0x100000001b3 ^ parts[0]) + parts[1] * 5;
}

struct Record {
    i8 tiny;
    double real;
    i32 field : 5;
    u32 wide_field : 19;
    u16 pair[2];
    i64 large;
};

struct __attribute__((packed)) Packed {
    u8 head;
    u32 body;
    i16 tail;
};

__host__ __device__ __attribute__((noinline)) Record stirred(Record record, int by) {
    record.pair[by & 1] += by;
    record.field = record.tiny;
    return by & 2 ? record : Record{i8(by), record.real, 3, record.wide_field, {1, 2}, ~record.large};
}

enum { BLOCKS = 3, THREADS = 37, INPUT = 256 };
typedef u64 Function(int thread, const u8 *input, int uniform);

template <class T> BOTH T read(const u8 *input, u32 index) {
    T value;
    memcpy(&value, input + index % (INPUT / sizeof value) * sizeof value, sizeof value);
    return value;
}

template <Function function> __global__ void kernel(u64 *results, const u8 *input, int uniform) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x;
    results[thread] = function(thread, input, uniform);
}

template <Function function> bool agrees(int number) {
    u8 *input;
    u64 *results, state = 1;
    cudaMallocManaged(&input, INPUT);
    cudaMallocManaged(&results, BLOCKS * THREADS * sizeof *results);
    for (int i = 0; i < INPUT; i++) input[i] = (state = state * 6364136223846793005 + 1) >> 56;
    kernel<function><<<BLOCKS, THREADS>>>(results, input, 3);
    if (cudaDeviceSynchronize() != cudaSuccess) return printf("function %d does not run\n", number), false;
    for (int thread = 0; thread < BLOCKS * THREADS; thread++)
        if (results[thread] != function(thread, input, 3)) return printf("function %d differs in thread %d\n", number, thread), false;
    return true;
}
