find_package(PNG REQUIRED)
target_link_libraries(weft_benchmarks PRIVATE PNG::PNG)

# Only its header is needed to build. A compiler with a system root of its own does not see the one in /usr/include.
find_file(WEFT_SDL_HEADER SDL2/SDL.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} NO_DEFAULT_PATH
          NO_CMAKE_FIND_ROOT_PATH)
set(window window_absent.cpp)
if(WEFT_SDL_HEADER)
  set(window window_sdl.cpp)
endif()

weft_add_benchmarks(render
  SOURCES animation.cpp benchmark_input.cpp command.cpp cpu_benchmark.cpp cpu_frame.cpp image.cpp image_file.cpp
          live.cpp plan.cpp scene_file.cpp scenes.cpp ${window}
  CUDA_SOURCES command_cuda.cpp device_drift.cu gpu_benchmark.cpp gpu_frame.cpp)
