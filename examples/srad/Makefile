KCC ?= kcc
CLANG ?= clang
CFLAGS ?= -O2 -Wall -Wextra

srad: main.c srad.o srad.h
	$(CC) $(CFLAGS) $$("$(KCC)" --cflags) main.c srad.o $$("$(KCC)" --libs) -lm -o $@

srad.o: srad.ll
	"$(KCC)" srad.ll -o srad.o --header srad.h

srad.h: srad.o ;

run: srad
	./srad

# srad.ll is checked in, so that the example needs no clang. This makes it again after a change to srad.cu.
ir:
	$(CLANG) -x cuda --cuda-device-only --cuda-gpu-arch=sm_70 -nocudainc -nocudalib \
		-Xclang -target-feature -Xclang +ptx70 -include __clang_cuda_builtin_vars.h \
		'-D__global__=__attribute__((global))' '-D__device__=__attribute__((device))' \
		'-D__shared__=__attribute__((shared))' \
		-O2 -fno-unroll-loops -fno-discard-value-names -fno-ident -S -emit-llvm srad.cu -o srad.ll

clean:
	rm -f srad srad.o srad.h before.pgm after.pgm

.PHONY: run ir clean
