weft_add_workload(overhead
  SOURCES bulk.cpp graph.cpp overhead.cpp tally.cpp tbb_peers.cpp
  CUDA_SOURCES gpu_chain.cpp step_kernels.cu)

weft_add_openmp_source(openmp_peers.cpp OTHERWISE openmp_absent.cpp)

find_path(WEFT_TASKFLOW_INCLUDE_DIR taskflow/taskflow.hpp HINTS "${WEFT_LOCAL_PREFIX}/include")
set(taskflow_4 "")
if(WEFT_TASKFLOW_INCLUDE_DIR)
  file(STRINGS "${WEFT_TASKFLOW_INCLUDE_DIR}/taskflow/taskflow.hpp" taskflow_4 REGEX "define TF_VERSION 4.....$")
endif()
if(taskflow_4)
  target_sources(weft_workloads PRIVATE taskflow_peers.cpp)
  # The folder may hold other packages' headers. So one file sees it, and only after the system's own folders.
  set_source_files_properties(taskflow_peers.cpp TARGET_DIRECTORY weft_workloads
                              PROPERTIES COMPILE_OPTIONS "-idirafter${WEFT_TASKFLOW_INCLUDE_DIR}")
else()
  target_sources(weft_workloads PRIVATE taskflow_absent.cpp)
endif()
