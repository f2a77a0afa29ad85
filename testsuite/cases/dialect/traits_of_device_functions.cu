// Overload resolution knows nothing of __device__, so a trait finds a device function from either side.
// args: -std=c++17
#include "../check.h"
#include <string>
#include <type_traits>

struct Halve {
  __device__ float operator()(int x) const { return x / 2.0f; }
};
struct Cell {
  __device__ Cell(int) {}
  __device__ Cell &operator=(float) { return *this; }
  __device__ operator double() const { return 1; }
};

template <class T> constexpr bool is_wide = sizeof(T) > sizeof(long);

template <class F> decltype(std::declval<F>()(1), std::true_type()) takes_int(int);
template <class F> std::false_type takes_int(...);

template <class F> struct TakesInt {
  template <class G> static char test(decltype(std::declval<G>()(1)) *);
  template <class G> static long test(...);
  static const bool by_size = sizeof(test<F>(nullptr)) == 1;

  template <class G, class = decltype(std::declval<G>()(1))> static std::true_type rank(int) { return {}; }
  template <class G> static std::false_type rank(long) { return {}; }
  static const bool by_rank = decltype(rank<F>(0))::value;
};

template <class F, class C> __host__ __device__ int answers() {
  return std::is_invocable_v<F, int> + std::is_assignable_v<C &, float> + std::is_convertible_v<C, double> +
         std::is_convertible_v<int, C> + decltype(takes_int<F>(0))::value + TakesInt<F>::by_size + TakesInt<F>::by_rank;
}

// A program may still specialize the function that these traits are declared beside.
struct Name {
  std::string text;
};
template <> void std::swap<Name>(Name &a, Name &b) noexcept { a.text.swap(b.text); }

__global__ void ask(int *out) { out[0] = answers<Halve, Cell>(), out[1] = answers<Name, Name>(); }

int main() {
  static_assert(std::is_same_v<std::invoke_result_t<Halve, int>, float>);
  Buf<int> out(2);
  ask<<<1, 1>>>(out.d);
  out.down();
  EQ(out[0], 7, 0);
  EQ(out[1], 0, 1);
  EQ((answers<Halve, Cell>()), 7, 2);
  EQ((answers<Name, Name>()), 0, 3);
  return pass();
}
