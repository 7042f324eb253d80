# weft::workloads::atax is a function, so the namespace has another name.
weft_add_workload(atax_workload
  SOURCES command.cpp comparison.cpp cpu_atax.cpp cpu_benchmark.cpp problem.cpp
  CUDA_SOURCES cuda_atax.cpp cuda_benchmark.cpp device_fill.cu)

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  target_sources(weft_workloads PRIVATE openmp_loop.cpp)
  target_link_libraries(weft_workloads PRIVATE ${OpenMP_CXX_LIBRARIES})
  separate_arguments(openmp_flags NATIVE_COMMAND "${OpenMP_CXX_FLAGS}")
  set_source_files_properties(openmp_loop.cpp TARGET_DIRECTORY weft_workloads
                              PROPERTIES COMPILE_OPTIONS "${openmp_flags}")
else()
  target_sources(weft_workloads PRIVATE openmp_absent.cpp)
endif()

# The references mark their dot product as a SIMD reduction, which needs no OpenMP library.
set_source_files_properties(cpu_benchmark.cpp TARGET_DIRECTORY weft_workloads PROPERTIES COMPILE_OPTIONS -fopenmp-simd)
