find_package(Threads REQUIRED)
find_package(spdlog REQUIRED)

weft_add_library(runtime
  src/classic.cpp
  src/core.cpp
  src/device/device_queue.cpp
  src/device/device_watcher.cpp
  src/device/enqueueing.cpp
  src/event.cpp
  src/graph/bulk.cpp
  src/graph/ending.cpp
  src/graph/epochs.cpp
  src/graph/failure.cpp
  src/graph/launching.cpp
  src/graph/node.cpp
  src/graph/node_depot.cpp
  src/graph/node_pool.cpp
  src/graph/running.cpp
  src/graph/visit.cpp
  src/hangs/alarm.cpp
  src/hangs/blockers.cpp
  src/hangs/findings.cpp
  src/hangs/graph_file.cpp
  src/hangs/progress.cpp
  src/hangs/report_text.cpp
  src/hangs/snapshot.cpp
  src/hangs/watchdog.cpp
  src/lane.cpp
  src/log.cpp
  src/observers/dependency_check.cpp
  src/observers/happens_before.cpp
  src/observers/observer.cpp
  src/observers/trace_file.cpp
  src/observers/tracer.cpp
  src/platform/cpu_limit.cpp
  src/platform/parker.cpp
  src/platform/thread_load.cpp
  src/ranges.cpp
  src/replay/gpu_fusion.cpp
  src/replay/recorder.cpp
  src/replay/recording.cpp
  src/schedulers/pool.cpp
  src/schedulers/ready_queue.cpp
  src/schedulers/serial.cpp
  src/schedulers/spawn.cpp
  src/settings.cpp
  src/task_system.cpp
  src/text.cpp
  src/thread_slot.cpp
  src/waiting/sync.cpp
  src/waiting/wait.cpp
  src/waiting/wait_graph.cpp)
target_include_directories(weft_runtime PRIVATE src)
target_link_libraries(weft_runtime PUBLIC Threads::Threads PRIVATE spdlog::spdlog)
# Copying a pair of words just stored as one vector stalls, and costs a sixth of a launch.
target_compile_options(weft_runtime PRIVATE -fno-tree-slp-vectorize)
# A launch crosses several files on its way, and a call costs as much as the work between two.
include(CheckIPOSupported)
check_ipo_supported(RESULT has_ipo LANGUAGES CXX)
set_target_properties(weft_runtime PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ${has_ipo})
if(WEFT_SANITIZE OR WEFT_JITTER)
  target_sources(weft_runtime PRIVATE src/platform/jitter.cpp)
  target_compile_definitions(weft_runtime PUBLIC "$<BUILD_INTERFACE:WEFT_JITTER>")
endif()
# NVTX is a header that loads the profiler, so the library still needs nothing of CUDA's to run.
if(WEFT_HAS_CUDA)
  find_path(WEFT_NVTX_INCLUDE nvtx3/nvToolsExt.h PATHS ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(WEFT_HAS_CUDA AND WEFT_NVTX_INCLUDE)
  target_sources(weft_runtime PRIVATE src/observers/nvtx_ranges.cpp)
  target_include_directories(weft_runtime SYSTEM PRIVATE "${WEFT_NVTX_INCLUDE}")
  target_link_libraries(weft_runtime PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(weft_runtime PRIVATE src/observers/nvtx_absent.cpp)
endif()
# Exit hooks of other threads point into the library, so it must outlast dlclose.
target_link_options(weft_runtime PRIVATE "LINKER:-z,nodelete")

if(WEFT_HAS_CUDA)
  weft_add_library(cuda
    src/cuda/buffer_pool.cpp
    src/cuda/cuda_api.cpp
    src/cuda/device.cpp
    src/cuda/graph_capture.cpp
    src/cuda/staged_copy.cpp)
  target_include_directories(weft_cuda PRIVATE src)
  target_link_libraries(weft_cuda PUBLIC weft::runtime CUDA::cudart)
  install(DIRECTORY include/ TYPE INCLUDE)
else()
  install(DIRECTORY include/ TYPE INCLUDE REGEX "/weft/cuda" EXCLUDE)
endif()
