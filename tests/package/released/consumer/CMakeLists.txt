# A project as the release's manual has users write it.

cmake_minimum_required(VERSION 3.22)
project(released LANGUAGES CXX)

find_package(weft 0.1 REQUIRED COMPONENTS runtime workloads)
set(examples "${PROJECT_SOURCE_DIR}/../frozen/examples")

function(add_example file library)
  cmake_path(GET file STEM name)
  add_executable(${name} "${examples}/${file}")
  target_link_libraries(${name} PRIVATE ${library})
endfunction()

add_example(event_graph.cpp weft::runtime)
add_example(migrating.cpp weft::runtime)
add_example(replayed_sum.cpp weft::runtime)
add_example(sparse_rows.cpp weft::workloads)

add_library(histogram_plugin MODULE "${examples}/histogram_plugin.cpp")
target_link_libraries(histogram_plugin PRIVATE weft::workloads)

if(CMAKE_CUDA_COMPILER)
  enable_language(CUDA)
  add_example(gpu_pipeline.cu weft::cuda)
  target_compile_options(gpu_pipeline PRIVATE -std=c++20) # CMake 3.25.1 ignores CUDA_STANDARD 20.
  add_example(pipeline/latency_report.cpp weft::workloads)
endif()
