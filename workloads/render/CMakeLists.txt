find_package(PNG REQUIRED)
target_link_libraries(weft_workloads PRIVATE PNG::PNG)

weft_add_workload(render
  SOURCES benchmark_input.cpp command.cpp cpu_benchmark.cpp cpu_frame.cpp image.cpp image_file.cpp plan.cpp render.cpp
          scenes.cpp
  CUDA_SOURCES gpu_benchmark.cpp gpu_frame.cpp render_cuda.cpp)
