# A compile that fails, is interrupted or finds the disk full leaves the old output and no litter.
source "$(dirname "$0")/common.bash"

mkdir out tmp
export TMPDIR=$PWD/tmp
kernel_ir fill > k.ll
echo old > out/k.o
untouched() { [ "$(cat out/k.o)" = old ] && [ "$(ls -A out)" = k.o ] && [ -z "$(ls -A tmp)" ]; }

echo nonsense > bad.ll
fails 1 kcc bad.ll -o out/k.o
untouched
fails 1 kcc k.ll -o out/k.o --header absent/k.h
untouched
fails 1 kcc k.ll -o out/k.o --header out/k.o
untouched
fails 1 kcc -c k.ll -o ./k.ll
contains k.ll define

limited() { (ulimit -f 1 && kcc "$@"); }
fails 1 limited k.ll -o out/k.o
contains stderr "cannot write out/k.o"
untouched

echo 'void missing(); int main() { missing(); }' > unlinked.cu
fails 1 kcc unlinked.cu -o out/k.o
untouched

# This clang says that it has started, and then waits to be stopped.
mkfifo started
printf '#!/bin/sh\necho > started\nexec sleep 1000\n' > clang-99
chmod +x clang-99
echo > empty.c
KCC_CLANG=./clang-99 "$KCC" -c empty.c -o out/k.o &
read -r < started
kill -TERM $!
fails 143 wait $!
untouched

kcc -c k.ll -o /dev/null
[ -c /dev/null ]
