weft_add_benchmarks(pipeline
  SOURCES pipeline.cpp
  CUDA_SOURCES blocking_streams.cpp pipeline_cuda.cpp sample_logs.cpp)
