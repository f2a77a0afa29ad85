# CMake takes kcc for a CUDA compiler, also with separable compilation and CUDAToolkit.
source "$(dirname "$0")/common.bash"

export XDG_CACHE_HOME=$PWD/cache
cp -R "$ROOT/examples/cmake" project
cat >> project/CMakeLists.txt << 'EOF'
add_executable(separable main.cpp squares.cu sum.cu)
set_target_properties(separable PROPERTIES CUDA_SEPARABLE_COMPILATION ON CUDA_STANDARD 17)
find_package(CUDAToolkit REQUIRED)
add_executable(query query.cpp)
target_link_libraries(query CUDA::cudart)
EOF
printf '#include <cuda_runtime.h>\nint main() { int n; return cudaGetDeviceCount(&n) || n != 1; }\n' > project/query.cpp
cmake -S project -B build -DCMAKE_CUDA_COMPILER="$KCC" -DCMAKE_CUDA_ARCHITECTURES=70
cmake --build build -j 4
build/app
build/separable
build/query

touch -d tomorrow project/kernels.h
cmake --build build --target kernels > rebuilt 2> /dev/null
contains rebuilt "Building CUDA object"
