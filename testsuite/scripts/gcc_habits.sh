# Builds that were written for nvcc on top of GCC.
source "$(dirname "$0")/common.bash"

cat > app.cu << 'EOF'
#include <device_types.h>
#include <sm_35_intrinsics.h>
template <class T> struct Box {
    T value;
    template <class U> __host__ __device__ Box(U u) : value(u) {}
};
template <class U> __host__ __device__ Box(U) -> Box<U>;
int outer();
int main() { return Box(outer()).value != 7; }
EOF
echo 'int inner() { return 7; }' > inner.cpp
echo 'int inner(); int outer() { return inner(); }' > outer.cpp
for name in inner outer; do kcc -lib -Xcompiler -fno-gnu-unique $name.cpp -o lib$name.a; done

kcc -L. -linner -louter app.cu -o app -Xcompiler -Wall,-Werror,-fno-gnu-unique,-fipa-pta,-fopenmp-simd -nohdinitlist
./app
kcc -L. app.cu -Xlinker --start-group -linner -louter -Xlinker --end-group -o app
./app
kcc -L. -linner -louter app.cu -o app -Xcompiler -fsanitize=address
ASAN_OPTIONS=detect_leaks=0 ./app
echo 'struct Big { char bytes[999]; } a, b; int main() { a = b; }' > copy.cu
kcc copy.cu -o copy -Xcompiler -fsanitize=thread

# GCC never sees device code, so it finds nothing unused there.
echo '__global__ void fill(int *out) {
    int value = 1;
#if __CUDA_ARCH__ >= 600
    *out = value;
#endif
}' > guarded.cu
kcc -c guarded.cu -Xcompiler -Wall,-Wextra,-Werror
echo 'int main() { int unused; }' >> guarded.cu
fails 1 kcc -c guarded.cu -Xcompiler -Wall,-Wextra,-Werror

# The user's own warnings still stop the build, and so does a flag that might matter.
echo 'int main() { int unused; }' > unused.cu
fails 1 kcc -c unused.cu -Xcompiler -Wall,-Werror
fails 1 kcc -c unused.cu -Xcompiler -fsso-struct=big-endian
fails 2 kcc -c unused.cu --dryrun
contains stderr "--dryrun is not supported"

[ "$(kcc .c -ccbin g++ -Xcompiler -dumpfullversion)" = "$(g++ -dumpfullversion)" ]

# A template that a .cu file instantiates has the symbol that g++ calls.
echo '#include <type_traits>
template <class T, std::enable_if_t<std::is_integral_v<T>, int> = 0> T twice(T x);' > twice.h
echo '#include "twice.h"
template <class T, std::enable_if_t<std::is_integral_v<T>, int>> T twice(T x) { return 2 * x; }
template int twice(int);' > twice.cu
echo '#include "twice.h"
int main() { return twice(4) != 8; }' > caller.cpp
g++ -c caller.cpp
kcc caller.o twice.cu -o app
./app
# Clang's own symbols are one flag away, for objects that have them.
kcc -c caller.cpp -Xcompiler -fclang-abi-compat=latest
kcc caller.o twice.cu -o app -Xcompiler -fclang-abi-compat=latest
./app

# gcov reads the counts of host code, which add up over runs, when g++ has linked it.
cat > covered.cu << 'EOF'
__global__ void nothing() {}
int main(int count, char**) {
    for (int turn = 0; turn < 3; turn++)
        nothing<<<1, 1>>>();
    if (count > 5)
        return 1;
}
EOF
mkdir objects
kcc -Xcompiler --coverage -c covered.cu -o objects/covered.cu.o
g++ --coverage objects/covered.cu.o $(kcc --libs) -o covered
./covered && ./covered
gcov objects/covered.cu.o 2> stderr
[ ! -s stderr ]
grep -E '^ +6: +4:' covered.cu.gcov
grep -E '^ +#####: +6:' covered.cu.gcov
