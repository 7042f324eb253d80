target_sources(weft_workloads PRIVATE cpu_peer.cpp)
if(WEFT_HAS_CUDA)
  target_sources(weft_workloads PRIVATE gpu_timing.cpp)
endif()
