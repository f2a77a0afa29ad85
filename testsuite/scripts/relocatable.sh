# Device code links across files with -dc, and statics of one name stay apart.
source "$(dirname "$0")/common.bash"

cat > a.cu << 'EOF'
__device__ int base = 100;
__managed__ int results[2];
static __device__ int own = 1;
static __global__ void run() { results[0] = base + own; }
__device__ int twice(int x) { return 2 * x; }
void run_a() { run<<<1, 1>>>(); }
EOF
cat > b.cu << 'EOF'
extern __device__ int base;
extern __managed__ int results[2];
__device__ int twice(int);
void run_a();
static __device__ int own = 2;
static __global__ void run() { results[1] = twice(base) + own; }
int main() {
    int value = 30;
    if (cudaMemcpyToSymbol(base, &value, 4) || cudaMemcpyToSymbol(own, &(value = 7), 4)) return 1;
    run_a();
    run<<<1, 1>>>();
    return cudaDeviceSynchronize() || results[0] != 31 || results[1] != 67;
}
EOF
kcc -O2 -dc a.cu b.cu
kcc a.o b.o -run -o implicit

kcc -lib a.o -o liba.a
kcc -dlink b.o -L. -la -o linked.o
c++ b.o linked.o liba.a $(kcc --libs) -o explicit
./explicit
kcc a.o b.o linked.o -run -o once

fails 1 kcc -dlink b.o -o linked.o
contains stderr "b.cu:"
