weft_add_workload(
  EXPORTS draw_circles
  SOURCES cpu_tiles.cpp tile_jobs.cpp
  CUDA_SOURCES gpu_tiles.cpp)
