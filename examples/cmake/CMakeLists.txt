# An ordinary CUDA project. To build it with kcc:
#   cmake -B build -DCMAKE_CUDA_COMPILER=$(command -v kcc) -DCMAKE_CUDA_ARCHITECTURES=70
#   cmake --build build && build/app
cmake_minimum_required(VERSION 3.18)
project(app LANGUAGES CXX CUDA)

add_library(kernels STATIC squares.cu sum.cu)
add_executable(app main.cpp)
target_link_libraries(app PRIVATE kernels)
