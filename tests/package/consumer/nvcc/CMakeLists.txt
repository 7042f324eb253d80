# A project that sets nothing, so nvcc has its own standard and links its static runtime.
cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX CUDA)

find_package(weft 0.1 REQUIRED)
add_executable(refused_kernel refused_kernel.cu)
target_link_libraries(refused_kernel PRIVATE weft::cuda)
