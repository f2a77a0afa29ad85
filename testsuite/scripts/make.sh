# A Makefile written for nvcc works, in parallel on an empty cache, with dependency files and libraries.
source "$(dirname "$0")/common.bash"

export XDG_CACHE_HOME=$PWD/cache
cp "$ROOT"/examples/cmake/{*.cu,*.cpp,*.h} .
printf '#ifdef __CUDA_ARCH__\n#include "device only.h"\n#endif\n' >> sum.cu
touch "device only.h"
echo '-gencode arch=compute_80,code=sm_80 -Xptxas -v --use_fast_math' > gpu.options
cat > Makefile << 'EOF'
FLAGS = -O3 -std=c++14 -arch=sm_60 -lineinfo -Xcompiler -Wall,-fPIC --options-file gpu.options -MMD -MP
all: app static dynamic
app: main.o squares.o sum.o; $(NVCC) $^ -L/usr/local/cuda/lib64 -lcudart -o $@
static: main.o libstatic.a; $(NVCC) main.o -L. -lstatic -o $@
dynamic: main.o libdynamic.so; $(CXX) main.o -L. -ldynamic -Wl,-rpath,. -o $@
libstatic.a: squares.o sum.o; $(NVCC) -lib $^ -o $@
libdynamic.so: squares.o sum.o; $(NVCC) -shared $^ -Xlinker -z,text -o $@
%.o: %.cu; $(NVCC) $(FLAGS) -c $<
%.o: %.cpp; $(NVCC) $(FLAGS) -c $< -o $@
-include *.d
EOF
make -s -j 4 NVCC="$KCC"
./app
./static
./dynamic

make -q NVCC="$KCC"
touch -d tomorrow "device only.h"
make -n NVCC="$KCC" > plan 2> /dev/null
contains plan "-c sum.cu"
fails 1 grep -q squares.cu plan

kcc -MM sum.cu -odir objects > rule
contains rule "objects/sum.o: sum.cu"
kcc -c sum.cu -o first.o
kcc -c sum.cu -o second.o
cmp first.o second.o
