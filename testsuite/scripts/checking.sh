# The ways to turn the checker on, and what can be done with its reports.
source "$(dirname "$0")/common.bash"

cat > app.cu << 'EOF'
__device__ void put(int* p, int value) { *p = value; }
__global__ void overrun(int* p) { p[threadIdx.x] = 1; }
__global__ void race(int* p) { put(p, threadIdx.x); }

int main() {
  int* p;
  cudaMalloc(&p, 4 * sizeof *p);
  overrun<<<1, 5>>>(p);
  race<<<1, 2>>>(p);
  cudaDeviceSynchronize();
}
EOF

# A checked link never passes for an object that is not checked, as one from a cache may be.
kcc -c app.cu -o stale.o
kcc --check stale.o -o stale
fails 1 ./stale
contains stderr "kernel overrun runs unchecked"
kcc stale.o -o plain
./plain
fails 1 kcc --check --exec ./plain
fails 1 kcc --exec compute-sanitizer ./plain > said
contains stderr "cannot be checked"

kcc --check --exec nvcc app.cu -o app
fails 1 ./app
contains stderr "--check found 2 errors"
contains stderr "app.cu:7"
fails 7 env KCC_CHECK_STATUS=7 KCC_CHECK_LOG=log ./app
contains log "data race"
[ ! -s stderr ]

# A suppression may name a caller or a kernel, and covers only its own kind.
printf '# A comment.\nrace: app.cu:3\nrace:overrun\nnonsense\n' > known
fails 1 env KCC_CHECK_SUPPRESS=known ./app
contains stderr "--check found 1 error, and suppressed 1"
contains stderr "ignoring known:4"
printf '*:ap*.cu\n' > known
KCC_CHECK_SUPPRESS=known ./app

fails 1 env KCC_CHECK_SARIF=found.sarif ./app
# A later process without reports leaves them there.
KCC_CHECK_SARIF=found.sarif KCC_CHECK_SUPPRESS=known ./app
python3 - << 'EOF'
import json
results = json.load(open("found.sarif"))["runs"][0]["results"]
places = [(it["ruleId"], it["locations"][0]["physicalLocation"]) for it in results]
found = [(rule, at["artifactLocation"]["uri"], at["region"]["startLine"]) for rule, at in places]
assert found == [("bounds", "app.cu", 2), ("race", "app.cu", 1)], found
EOF

kcc --exec compute-sanitizer ./app > said
contains said "========= out-of-bounds access"
contains said "ERROR SUMMARY: 1 error"
fails 9 kcc --exec compute-sanitizer --tool=racecheck --error-exitcode 9 --log-file races ./app
contains races "RACECHECK SUMMARY: 1 hazard"
kcc --exec compute-sanitizer --tool synccheck --error-exitcode 9 --target-processes all ./app > said
contains said "ERROR SUMMARY: 0 errors"
kcc --exec compute-sanitizer --leak-check full ./app > said
contains said "never freed"
TOOL=sync kcc --exec compute-sanitizer --tool synccheck --quiet --log-file '%q{TOOL}.log' ./app
[ -e sync.log ] && [ ! -s sync.log ]
fails 1 kcc --exec compute-sanitizer --save x ./app
contains stderr "does not support --save"

# Host code is checked only in objects that were compiled for that, and large buffers may come and go for ever.
cat > cycle.cu << 'EOF'
#include <fstream>
#include <string>
int main() {
  for (int round = 0; round < 4000; round++) {
    void* buffer;
    if (cudaMalloc(&buffer, 1 << 20) || cudaFree(buffer)) return 2;
  }
  int mappings = 0;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) mappings++;
  return mappings < 8000 ? 0 : 3;
}
EOF
kcc --check cycle.cu -o cycle
./cycle
kcc -c cycle.cu
kcc --check cycle.o -o cycle
fails 1 ./cycle
contains stderr "some host code runs unchecked"

# A program that uses only kcc.h links no checker unless it needs one, and never seems checked without it.
srad=$ROOT/examples/srad
kcc "$srad/srad.ll" -o srad.o --header srad.h
kcc -I. "$srad/main.c" srad.o -o small
nm -C small > symbols
fails 1 grep -q 'check::log\|stream::graph' symbols
fails 1 kcc --check --exec ./small
contains stderr "it was not compiled with --check"
kcc --check -I. "$srad/main.c" srad.o -o linked
fails 1 ./linked
contains stderr "runs unchecked"
