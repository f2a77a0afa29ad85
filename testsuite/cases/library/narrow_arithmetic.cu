// Half and bfloat16 arithmetic and conversions round once, and the same on the device as on the host.
#include "../check.h"
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

const int N = 4096;
struct Row { unsigned short sum, product, quotient, fused, greatest, up, down, inward, from_int; int to_int; };

struct Half {
  typedef __half T;
  static __host__ __device__ Row converted(float x, long long i, T a) {
    return {0, 0, 0, 0, 0, __half_as_ushort(__float2half_ru(x)), __half_as_ushort(__float2half_rd(x)),
            __half_as_ushort(__float2half_rz(x)), __half_as_ushort(__ll2half_rn(i)), __half2int_rd(a)};
  }
};
struct BFloat {
  typedef __nv_bfloat16 T;
  static __host__ __device__ Row converted(float x, long long i, T a) {
    return {0, 0, 0, 0, 0, __bfloat16_as_ushort(__float2bfloat16_ru(x)), __bfloat16_as_ushort(__float2bfloat16_rd(x)),
            __bfloat16_as_ushort(__float2bfloat16_rz(x)), __bfloat16_as_ushort(__ll2bfloat16_rn(i)), __bfloat162int_rd(a)};
  }
};

template <class T> __host__ __device__ T of_bits(unsigned short bits) { T x; memcpy(&x, &bits, 2); return x; }
template <class T> __host__ __device__ unsigned short bits_of(T x) { unsigned short bits; memcpy(&bits, &x, 2); return bits; }

template <class F> __host__ __device__ Row compute(u32 r, u32 s) {
  typedef typename F::T T;
  T a = of_bits<T>(r), b = of_bits<T>(r >> 16), c = of_bits<T>(s);
  Row row = F::converted((int)s * 0x1p-14f, (long long)((u64)r << 32 | s) >> s % 64, a);
  row.sum = bits_of(a + b), row.product = bits_of(a * b), row.quotient = bits_of(a / b);
  row.fused = bits_of(__hfma(a, b, c)), row.greatest = bits_of(__hmax(a, b));
  return row;
}

template <class F> __global__ void all(const u32* in, Row* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = compute<F>(in[2 * i], in[2 * i + 1]);
}

template <class F> void compare() {
  typedef typename F::T T;
  Buf<u32> in = random_buf(2 * N);
  Buf<Row> out(N);
  all<F><<<N / 128, 128>>>(in.d, out.d);
  out.down();
  for (int i = 0; i < N; i++) {
    Row want = compute<F>(in[2 * i], in[2 * i + 1]), got = out[i];
#define SAME(field) EQ(got.field, want.field, i)
#define SAME_NUMBER(field) if (!__hisnan(of_bits<T>(got.field)) || !__hisnan(of_bits<T>(want.field))) SAME(field)
    SAME_NUMBER(sum); SAME_NUMBER(product); SAME_NUMBER(quotient); SAME_NUMBER(fused);
    SAME(greatest); SAME(up); SAME(down); SAME(inward); SAME(from_int); SAME(to_int);
    float x = (int)in[2 * i + 1] * 0x1p-14f, up = of_bits<T>(got.up), down = of_bits<T>(got.down);
    CHECK(down <= x && x <= up && abs(got.up - got.down) == (down != x), i);
    EQ(got.inward, x < 0 ? got.up : got.down, i);
  }
}

__global__ void pairs(__half2* total, __nv_bfloat16* last) {
  __half2 mine = __floats2half2_rn(1, threadIdx.x);
  atomicAdd(total, __shfl_xor_sync(~0u, mine * __float2half2_rn(2), 1));
  volatile __nv_bfloat16* slot = last;
  if (threadIdx.x == 9) *slot = hsqrt(__nv_bfloat16(threadIdx.x));
}

int main() {
  compare<Half>();
  compare<BFloat>();
  // 17 * 17 lies halfway between two bfloat16 values, so the least addend decides. So does the last bit of an integer.
  EQ((float)__hfma(__nv_bfloat16(17), __nv_bfloat16(17), __nv_bfloat16(0x1p-100)), 290.f, 0);
  EQ((float)__hfma(__nv_bfloat16(17), __nv_bfloat16(17), __nv_bfloat16(0)), 288.f, 0);
  EQ((float)__ull2bfloat16_rn((257ull << 54) + 1), 258 * 0x1p54f, 0);
  EQ(__half2short_rn(__half(65504)), SHRT_MAX, 0);
  EQ(__hisinf(__half(-65520.f)), -1, 0);
  EQ((float)__nv_fp8_e4m3(1000), 448.f, 0);
  EQ((double)__nv_fp8_e4m3(-0x1.8p-9), -0x1p-8, 0);
  EQ((float)(__half)__nv_fp8_e5m2(__half(11)), 12.f, 0);
  EQ(__nv_cvt_float_to_fp8(1e6f, __NV_NOSAT, __NV_E5M2), 0x7c, 0);
  EQ(__nv_fp8x2_e4m3(__floats2half2_rn(1, -2)).__x, 0xc038, 0);
  EQ(__nv_fp8x4_e5m2(__floats2bfloat162_rn(1, -2), __floats2bfloat162_rn(0, 1e6f)).__x, 0x7b00c03cu, 0);
  float4 four = (float4)__nv_fp8x4_e4m3(make_float4(1, 17, -1000, 0.25f));
  CHECK(four.x == 1 && four.y == 16 && four.z == -448 && four.w == 0.25f, 0);

  Buf<__half2> total(1);
  Buf<__nv_bfloat16> last(1);
  pairs<<<1, 32>>>(total.d, last.d);
  total.down(), last.down();
  EQ(__low2float(total[0]), 64.f, 0);
  EQ(__high2float(total[0]), 992.f, 0);
  EQ((float)last[0], 3.f, 0);
  return pass();
}
