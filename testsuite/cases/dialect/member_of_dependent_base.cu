// nvcc finds a member function of a dependent base without "this->", as cuCollections relies on.
#include "../check.h"

template <class T> struct Table {
  struct Base {
    T size;
    __device__ T slot(T key) const { return key % size; }
  };
  struct View : Base {
    __device__ T find(T key) const { return slot(key) + 100; }
  };
};

template <class T> __global__ void look_up(typename Table<T>::View view, int* out) { out[threadIdx.x] = view.find(threadIdx.x); }

// As in Catch2, the test's type comes from a call that clang finds ambiguous. That must not hide the other error.
template <class... Types> constexpr auto key_type() -> void {}
template <class Type> constexpr auto key_type() -> Type { return {}; }

int main() {
  Buf<int> out(32);
  Table<int>::View view;
  view.size = 7;
  look_up<decltype(key_type<int>())><<<1, 32>>>(view, out.d);
  out.down();
  for (int t = 0; t < 32; t++) EQ(out[t], t % 7 + 100, t);
  return pass();
}
