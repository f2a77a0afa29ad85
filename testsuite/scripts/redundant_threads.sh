# Rows or threads of a block that all add to the same elements count once, as they do on a GPU. That is a race, and
# --check, given through nvcc's environment variables, says so.
source "$(dirname "$0")/common.bash"

cat > rows.cu << 'EOF'
__managed__ int sums[32], steps, ones[64], tiles, of_row[4];

__global__ void add_up_to(int n) {
  for (int i = 1; i <= n; i++) sums[threadIdx.x] += i;
}

__global__ void step_twice(bool on) {
  for (int seen = 0; seen < 2; __syncthreads())
    if (on) seen = ++steps;
}

__global__ void add_tiles(int pitch, int count) {
  for (int i = 0; i < count; i++) {
    (&tiles)[threadIdx.x] += ones[i * pitch + threadIdx.x];
    __syncthreads();
  }
}

__global__ void add_by_rows(int n) { of_row[threadIdx.y] += n; }

int main() {
  add_by_rows<<<1, dim3(32, 4)>>>(7);
  for (int &one : ones) one = 1;
  add_tiles<<<1, dim3(1, 4)>>>(8, 5);
  add_up_to<<<1, dim3(32, 8)>>>(LAST);
  step_twice<<<1, 128>>>(true);
  cudaDeviceSynchronize();
  printf("%d %d %d %d %d\n", sums[0], sums[31], steps, tiles, of_row[3]);
}
EOF

NVCC_PREPEND_FLAGS="-O2 -DLAST=10" kcc rows.cu -o rows
./rows > output
contains output "55 55 2 5 7"

NVCC_APPEND_FLAGS="--check -o checked" kcc -DLAST=10 rows.cu
fails 1 ./checked
contains stderr "data race"
