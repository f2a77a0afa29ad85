# `--profile`, its reports, `ncu` and `-Xptxas -v`.
source "$(dirname "$0")/common.bash"

cp "$ROOT/testsuite/scripts/profile.cu" .
kcc --profile -arch=sm_80 --verify profile.cu -o app
KCC_THREADS=4 KCC_PROFILE_OUTPUT=counts.json,report.html ./app 2> table
python3 - << 'EOF'
import json, re
kernels = json.load(open("counts.json"))["kernels"]
lines = {line["line"]: line for kernel in kernels for line in kernel["lines"]}
wrong = []
for number, text in enumerate(open("profile.cu"), 1):
    for name, count in re.findall(r"(\w+)=(\d+)", text.partition("// COUNTS")[2]):
        if (actual := lines.get(number, {}).get(name)) != int(count):
            wrong.append(f"profile.cu:{number}: {name} is {actual}, not {count}")
assert not wrong, "\n".join(["", *wrong])
EOF

# Source text stays text, and the page needs nothing else.
contains report.html '&lt;/code&gt;&lt;script&gt;alert("&amp;")'
fails 1 grep -E '<script|src=|https?:|url\(' report.html
contains report.html '<title>Roofline</title>'

# No count depends on the workers, the scheduler or the CPU.
KCC_THREADS=1 KCC_PROFILE_OUTPUT=alone.json ./app 2> /dev/null
cmp counts.json alone.json
for flags in '--simd off' '--simd 128 --disable hoist,unroll'; do
    kcc --profile -arch=sm_80 $flags profile.cu -o other
    KCC_PROFILE_OUTPUT=other-%p.json ./other 2> /dev/null
    cmp counts.json other-[0-9]*.json
    rm other-*.json
done
KCC_PROFILE=1 KCC_PROFILE_OUTPUT=report.txt ./app 2> stderr
contains stderr 'must end in .json or .html'
contains stderr 'includes the counting of --profile'

# The manual shows the example's real output.
cp "$ROOT"/examples/transpose/{Makefile,transpose.cu} .
make -s > stdout 2> table
contains stdout PASS
sed -n '/^kcc: what a GPU/,/^```/p' "$ROOT/docs/profiling.md" | sed '$d' | diff - table

# ncu, on a build that knows nothing of --profile, with one file that is compiled without it.
cat > counted.cu << 'EOF'
__global__ void dense(const float* in, float* out) { out[threadIdx.x] = in[threadIdx.x]; }
namespace space {
template <int N> __global__ void strided(const float* in, float* out) { out[threadIdx.x] = in[N * threadIdx.x]; }
}
__global__ void column(const float* in, float* out) {
  __shared__ float tile[32][32];
  tile[threadIdx.y][threadIdx.x] = in[32 * threadIdx.y + threadIdx.x];
  __syncthreads();
  out[32 * threadIdx.y + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
void launch_plain();
int main(int count, char**) {
  float *in, *out;
  cudaMalloc(&in, 4096), cudaMalloc(&out, 4096), cudaMemset(in, 0, 4096);
  dense<<<1, 128>>>(in, out);
  space::strided<8><<<1, 128>>>(in, out);
  column<<<1, dim3(32, 32)>>>(in, out);
  dense<<<1, 32>>>(in, out);
  launch_plain();
  return cudaDeviceSynchronize() + count - 1;
}
EOF
cat > plain.cu << 'EOF'
__constant__ int steps[10];
__global__ void flip(int* a) {
  __shared__ int t[300];
  if (!a) return;
  int own[50];
  for (int i = 0; i < a[0]; i++) own[i] = steps[i];
  t[threadIdx.x] = own[a[1]];
  __syncthreads();
  a[threadIdx.x] = t[299 - threadIdx.x];
}
void launch_plain() { flip<<<1, 1>>>(nullptr); }
EOF
kcc -Xptxas -v -c plain.cu 2> usage
contains usage "Compiling entry function '_Z4flipPi' for 'sm_70'"
contains usage 'Used 1200 bytes smem, 200 bytes lmem, 40 bytes cmem[3], 8 bytes of parameters'
kcc --profile --exec nvcc -dc counted.cu
kcc counted.o plain.o -o counted
./counted 2> table
contains table 'Compiled without --profile, and so not counted: flip'

requests=l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum
sectors=l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum
conflicts=l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum
used=smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct
# values OPTION...: the last column of the CSV, on one line.
values() { kcc --exec ncu --csv "$@" ./counted 2> stderr | sed '1d; s/.*,//' | xargs; }
[ "$(values --metrics $conflicts,$requests,$sectors)" = '0 4 16 0 4 128 992 32 128 0 1 4' ]
contains stderr 'not counted: flip'
[ "$(values --metrics=$used --kernel-name strided)" = 12.50 ]
[ "$(values --metrics ${requests%.sum} -k 'regex:^(den|col)' -s 1 -c 1)" = 32 ]
[ "$(values --metrics $requests --page raw -k dense)" = 'request 4 1' ]
kcc --exec nv-nsight-cu-cli -k column -o column --log-file log ./counted
grep -qE "^ +$conflicts +992\$" log
contains log "knows no GPU's time"
contains column.html 'tile[threadIdx.x][threadIdx.y]'

# Each metric that is listed has a value.
values --metrics "$(kcc --exec ncu --query-metrics | paste -sd,)" > all
fails 1 grep n/a all
fails 1 kcc --exec ncu --metrics $sectors,gpu__time_duration.sum ./counted
contains stderr 'does not count the metric gpu__time_duration.sum'
fails 1 kcc --exec ncu --section SpeedOfLight ./counted
contains stderr SpeedOfLight
fails 1 kcc --exec ncu -o missing/report ./counted
contains stderr "cannot write"
fails 1 kcc --exec ncu true
contains stderr 'no kernel was profiled'
fails 2 kcc --exec ncu ./counted two arguments > /dev/null
fails 2 kcc --check --profile counted.cu
