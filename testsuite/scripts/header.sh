# The generated header is strict C and C++, whatever the kernels are called.
source "$(dirname "$0")/common.bash"

kernel_ir _Z4fillPii > a.ll
kernel_ir '"2 */ \22odd\0A#error"' > b.ll
# Compiling IR takes no other program and no cache.
env -i "$KCC" a.ll b.ll -o k.o --header k.h
contains k.h "fill_launch(kcc_dim3 grid, kcc_dim3 block, size_t shared_bytes, int *out, int value)"
kcc a.ll b.ll -o again.o
cmp k.o again.o

cat > typed.cu << 'EOF'
struct Pair { char tag; double value; };
template <class T, int N> __global__ void scale(T *out, Pair by, bool negate) { *out = (negate ? -N : N) * by.value; }
template __global__ void scale<float, 3>(float *, Pair, bool);
EOF
kcc -c typed.cu --header typed.h

cat > main.c << 'EOF'
#include "k.h"
#include "typed.h"
int main(void) {
    kcc_dim3 one = {1, 1, 1}, five = {5, 1, 1}, none = {0, 1, 1};
    struct { char tag; double value; } by = {0, 2.5};
    int a[5], b[5];
    float scaled;
    if (fill_launch(one, five, 0, a, 10) || kernel2_ptr_odd_error_launch(one, five, 0, b, 20)) return 1;
    if (scale_float_3_launch(one, one, 0, &scaled, &by, true)) return 2;
    return a[4] == 14 && b[4] == 24 && scaled == -7.5f && fill_launch(none, five, 0, a, 0) ? 0 : 3;
}
EOF
strict="-Wall -Wextra -Wpedantic -Wcast-qual -Werror"
cc -std=c99 $strict $(kcc --cflags) main.c k.o typed.o $(kcc --libs) -o from-c
./from-c
c++ -std=c++11 $strict $(kcc --cflags) -x c++ main.c -x none k.o typed.o $(kcc --libs) -o from-c++
./from-c++
kcc a.ll b.ll main.c typed.o -run -o direct
