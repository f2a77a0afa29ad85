# Host code of each kind: C in the old style, OpenMP, host IR, and headers that hide those of the system.
source "$(dirname "$0")/common.bash"

cat > app.cu << 'EOF'
#include <omp.h>
extern "C" int from_c(), from_ir();
int main() {
    int sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < COUNT; i++) sum += i;
    return sum + from_c() + from_ir() != 50 || omp_get_max_threads() < 1;
}
EOF
printf 'from_c() { return abs(-2); }\n' > old.c
printf 'target triple = "%s-unknown-linux-gnu"\ndefine i32 @from_ir() {\n  ret i32 3\n}\n' "$(uname -m)" > host.ll
kcc -w -std=c++14 -DCOUNT=10 -Xcompiler -fopenmp app.cu old.c host.ll -lgomp -run
printf '#include <omp.h>\nint main() { return omp_get_thread_num(); }\n' | tee serial.cu > serial.c
kcc serial.cu -lgomp -run
kcc serial.c -lgomp -run

# The precompiled prelude gives way to a header on the search path, and to macros that the system's headers heed.
mkdir own
printf '#include_next <stdio.h>\n#define OWN_STDIO\n' > own/stdio.h
printf '#ifndef OWN_STDIO\n#error the wrong stdio.h\n#endif\n' > hidden.cu
fails 1 kcc -c hidden.cu
kcc -c -Iown hidden.cu
echo 'int main() { assert(false); }' > asserts.cu
kcc -DNDEBUG asserts.cu -run
