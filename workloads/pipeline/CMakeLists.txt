weft_add_workload(pipeline
  SOURCES pipeline.cpp
  CUDA_SOURCES blocking_streams.cpp pipeline_cuda.cpp sample_logs.cpp)
