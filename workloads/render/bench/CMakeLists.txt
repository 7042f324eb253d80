find_package(PNG REQUIRED)
target_link_libraries(weft_benchmarks PRIVATE PNG::PNG)

weft_add_benchmarks(render
  SOURCES animation.cpp benchmark_input.cpp command.cpp cpu_benchmark.cpp cpu_frame.cpp image.cpp image_file.cpp
          plan.cpp render.cpp scene_file.cpp scenes.cpp
  CUDA_SOURCES device_drift.cu gpu_benchmark.cpp gpu_frame.cpp render_cuda.cpp)
