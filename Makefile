# demo, libraries, test, bench, fuzz, wheel and install. `cargo build --release` alone makes the compiler.

PREFIX ?= /usr/local
CARGO ?= cargo
CARGO_TARGET_DIR ?= target
KCC ?= $(abspath $(CARGO_TARGET_DIR))/release/kcc
# The demo and the tests share the dev profile, which is the quickest to build.
DEV_KCC = $(abspath $(CARGO_TARGET_DIR))/debug/kcc
# Every build of kcc embeds the same optimized runtime, so they share its build.
export KCC_RUNTIME_BUILD_DIR ?= $(abspath $(CARGO_TARGET_DIR))/runtime

LIBRARIES = $(abspath $(CARGO_TARGET_DIR))/libraries
BUILD_LIBRARIES = $(MAKE) -C runtime/libraries OUT="$(LIBRARIES)"

.PHONY: all demo libraries test test-nvcc build-tests bench fuzz wheel install install-files

all:
	$(CARGO) build --release --locked -p kcc

demo:
	$(CARGO) build --locked -p kcc
	$(MAKE) -C examples/srad KCC="$(DEV_KCC)" run

# cuBLAS and the other math libraries. Every kcc in the target folder finds them.
libraries:
	$(CARGO) build --locked -p kcc
	$(BUILD_LIBRARIES) KCC="$(DEV_KCC)"

UNIT_TESTS = $(CARGO) test --locked --workspace --exclude kcc-testsuite
FOR_SUITE = --locked --workspace --config testsuite/optimized.toml

# With ONLY=WORD, just the tests whose names contain the word.
test: build-tests
	$(UNIT_TESTS) -- $(ONLY)
	KCC="$(DEV_KCC)" $(CARGO) test $(FOR_SUITE) --test suite -- $(ONLY)

# Checks the suite's CUDA cases on a GPU. It needs nvcc, and nothing of kcc.
test-nvcc:
	testsuite/cases/run-with-nvcc $(CASES)

build-tests:
	.ci/require clang c++=g++ cmake meson ninja=ninja-build pkg-config gdb valgrind pip3=python3-pip /usr/include/eigen3/Eigen/Core=libeigen3-dev \
	    x86_64-linux-gnu-objdump=binutils-x86-64-linux-gnu qemu-aarch64=qemu-user aarch64-linux-gnu-g++=g++-aarch64-linux-gnu
	$(UNIT_TESTS) --no-run
	$(CARGO) build $(FOR_SUITE) --bin kcc --test suite
	$(BUILD_LIBRARIES) KCC="$(DEV_KCC)"

bench: NUMBA = $(CARGO_TARGET_DIR)/numba
bench: all
	.ci/require clang c++=g++ python3 pip3=python3-pip /usr/include/CL/cl.h=opencl-c-headers \
	    /usr/lib/x86_64-linux-gnu/libOpenCL.so=ocl-icd-opencl-dev \
	    /usr/lib/x86_64-linux-gnu/libopenblas.so=libopenblas-dev /usr/include/fftw3.h=libfftw3-dev
	testsuite/bench/run --kcc "$(KCC)"
	testsuite/bench/run --kcc "$(KCC)" --baseline "$(KCC) --check" --no-peers --rounds 3
	testsuite/ports/run --kcc "$(KCC)"
	$(BUILD_LIBRARIES) KCC="$(KCC)"
	testsuite/rivals/run "$(KCC)"
	python3 -m venv --without-pip "$(NUMBA)"
	pip3 --python "$(NUMBA)/bin/python" install --quiet -r examples/python/requirements.txt
	"$(KCC)" --exec "$(NUMBA)/bin/python" testsuite/bench/numba_kernels.py

fuzz:
	.ci/require clang c++=g++
	$(CARGO) run --release --locked -p kcc-testsuite --bin fuzz -- kernels --count 100000
	$(CARGO) run --release --locked -p kcc-testsuite --bin fuzz -- sources --count 2000
	$(CARGO) run --release --locked -p kcc-testsuite --bin fuzz -- cuda --count 50000
	$(CARGO) run --release --locked -p kcc-testsuite --bin fuzz -- parsers --minutes 20

# A wheel for pip. With TARGET=aarch64-unknown-linux-gnu, it is for that machine.
wheel: program = $(abspath $(CARGO_TARGET_DIR))$(TARGET:%=/%)/release/kcc
wheel: LIBRARIES := $(LIBRARIES)$(TARGET:%=-%)
wheel: export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER ?= aarch64-linux-gnu-gcc
wheel: export EMULATOR ?= $(if $(TARGET),qemu-aarch64 -L /usr/aarch64-linux-gnu)
wheel:
	$(CARGO) build --release --locked -p kcc $(TARGET:%=--target %)
	$(BUILD_LIBRARIES) KCC="$(program)"
	python3 packaging/wheel.py "$(program)" --libraries "$(LIBRARIES)/lib" --output "$(CARGO_TARGET_DIR)/wheels"

# With NVCC_ALIAS=1, kcc is also installed under the name nvcc.
install: all
	$(BUILD_LIBRARIES) KCC="$(KCC)"
	$(MAKE) install-files

install-files: root = $(DESTDIR)$(PREFIX)
install-files: toolkit = $(patsubst -I%/include,%,$(shell "$(KCC)" --cflags))
install-files: home = $(shell "$(KCC)" --cuda-home)
install-files: cuda = $(root)/lib/kcc/cuda
install-files:
	test -d "$(toolkit)" && test -d "$(home)"
	install -d "$(root)/bin" "$(root)/include/kcc" "$(root)/lib/pkgconfig" "$(root)/share/man/man1"
	install -m 755 "$(KCC)" "$(root)/bin/kcc"
	cp -R "$(toolkit)/include/." "$(root)/include/kcc"
	chmod -R a+rX "$(root)/include/kcc"
	ln -sf kcc/kcc.h "$(root)/include/kcc.h"
	install -m 644 "$(toolkit)/lib/libkcc_runtime.a" "$(root)/lib"
	$(AR) p "$(root)/lib/libkcc_runtime.a" kcc_runtime.o > "$(root)/lib/kcc_runtime.o"
	$(CC) -shared -o "$(root)/lib/libkcc_runtime.so.1" -Wl,-soname,libkcc_runtime.so.1,-z,nodelete,-z,now \
	    "$(root)/lib/kcc_runtime.o" -lrt -lpthread -ldl -lm
	rm "$(root)/lib/kcc_runtime.o"
	$(CC) -c -w -O2 -fPIC runtime/src/exports/unload.c -o "$(root)/lib/kcc_unload.o"
	ln -sf libkcc_runtime.so.1 "$(root)/lib/libkcc_runtime.so"
	{ printf 'prefix=%s\nversion=%s\n' "$(PREFIX)" "$$("$(KCC)" --version | sed -n 's/^kcc //p')"; \
	    cat runtime/kcc.pc.in; } > "$(root)/lib/pkgconfig/kcc.pc"
	rm -rf "$(cuda)" && install -d "$(cuda)/targets" "$(cuda)/bin" "$(cuda)/nvvm/libdevice"
	cp -RL "$(home)/targets/." "$(cuda)/targets"
	$(if $(wildcard $(LIBRARIES)/lib/*),cp -P --remove-destination "$(LIBRARIES)"/lib/* "$(cuda)"/targets/*/lib)
	cp -P "$(home)/include" "$(home)/lib" "$(home)/lib64" "$(home)"/version.* "$(cuda)"
	find "$(home)/lib/" -lname libcuda.so.1 -exec cp -Pf {} "$(cuda)/lib/" \;
	cp "$(home)/nvvm/libdevice/"* "$(cuda)/nvvm/libdevice"
	install -m 755 "$(home)/bin/"* "$(cuda)/bin"
	install -m 755 compiler/src/driver/home/installed-nvcc "$(cuda)/bin/nvcc"
	chmod -R a+rX "$(cuda)"
	install -m 644 docs/kcc.1 "$(root)/share/man/man1"
	$(if $(filter 1,$(NVCC_ALIAS)),ln -sf kcc "$(root)/bin/nvcc")
