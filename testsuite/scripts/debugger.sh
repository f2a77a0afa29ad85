# gdb stops at a line of a kernel, and finds the way back to main.
source "$(dirname "$0")/common.bash"

cat > app.cu << 'EOF'
__managed__ int squares[64];
__global__ void square() {
    int i = threadIdx.x;
    squares[i] = i * i;
}
int main() {
    square<<<1, 64>>>();
    return cudaDeviceSynchronize() || squares[9] != 81;
}
EOF
kcc -g app.cu -o app
gdb -q -nx -batch -ex 'break app.cu:4' -ex run -ex bt ./app > session 2>&1
grep -q '^#0 .*square.* at .*app.cu:4' session || contains session "a stop at app.cu:4"
contains session "in main () at app.cu:7"
