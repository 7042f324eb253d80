find_package(Threads REQUIRED)
find_package(spdlog REQUIRED)

weft_add_library(runtime
  src/classic.cpp
  src/device/device_queue.cpp
  src/device/device_watcher.cpp
  src/device/enqueueing.cpp
  src/device/foreign_streams.cpp
  src/device/staying_back.cpp
  src/device/streams.cpp
  src/device/train.cpp
  src/diagnosis/alarm.cpp
  src/diagnosis/blockers.cpp
  src/diagnosis/dependency_check.cpp
  src/diagnosis/findings.cpp
  src/diagnosis/graph_file.cpp
  src/diagnosis/happens_before.cpp
  src/diagnosis/progress.cpp
  src/diagnosis/report_text.cpp
  src/diagnosis/snapshot.cpp
  src/diagnosis/thread_state.cpp
  src/diagnosis/trace_file.cpp
  src/diagnosis/tracer.cpp
  src/diagnosis/watchdog.cpp
  src/execution/blocking.cpp
  src/execution/building.cpp
  src/execution/cancelling.cpp
  src/execution/core.cpp
  src/execution/deadlocks.cpp
  src/execution/ending.cpp
  src/execution/finding.cpp
  src/execution/frame.cpp
  src/execution/help.cpp
  src/execution/journal.cpp
  src/execution/lanes.cpp
  src/execution/launching.cpp
  src/execution/loops.cpp
  src/execution/observer.cpp
  src/execution/parking_lot.cpp
  src/execution/running.cpp
  src/execution/siblings.cpp
  src/execution/spares.cpp
  src/execution/stealing.cpp
  src/execution/stragglers.cpp
  src/execution/sync.cpp
  src/execution/timers.cpp
  src/execution/wait.cpp
  src/flow/flow.cpp
  src/graph/blueprint.cpp
  src/graph/edges.cpp
  src/graph/epochs.cpp
  src/graph/failure_ledger.cpp
  src/graph/group.cpp
  src/graph/group_pool.cpp
  src/graph/node.cpp
  src/graph/node_depot.cpp
  src/graph/node_pool.cpp
  src/graph/turnstile.cpp
  src/handles.cpp
  src/platform/clock.cpp
  src/platform/cpu_limit.cpp
  src/platform/cpu_spread.cpp
  src/platform/launcher.cpp
  src/platform/log.cpp
  src/platform/parker.cpp
  src/platform/settings.cpp
  src/platform/stack.cpp
  src/platform/text.cpp
  src/platform/thread.cpp
  src/platform/thread_load.cpp
  src/platform/thread_slot.cpp
  src/ranges.cpp
  src/replay/gpu_fusion.cpp
  src/replay/recorder.cpp
  src/replay/recording.cpp
  src/replay/rounds.cpp
  src/schedulers/borrowing.cpp
  src/schedulers/on_demand.cpp
  src/schedulers/pool.cpp
  src/schedulers/ready_queue.cpp
  src/schedulers/serial.cpp
  src/schedulers/spawn.cpp
  src/schedulers/work_stealing.cpp
  src/system.cpp
  src/task_system.cpp)
target_include_directories(weft_runtime PRIVATE src)
target_link_libraries(weft_runtime PUBLIC Threads::Threads PRIVATE spdlog::spdlog)
# cxx_std_20 does not reach a consumer's .cu files, and CMake 3.25.1 knows no cuda_std_20 for nvcc.
target_compile_options(weft_runtime INTERFACE "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-std=c++20>")
# Copying a pair of words just stored as one vector stalls, and costs a sixth of a launch. Loops over a few
# edges are shorter than a vector loop's set-up.
target_compile_options(weft_runtime PRIVATE -fno-tree-slp-vectorize -fno-tree-vectorize)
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
  target_sources(weft_runtime PRIVATE src/diagnosis/nvtx_ranges.cpp)
  target_include_directories(weft_runtime SYSTEM PRIVATE "${WEFT_NVTX_INCLUDE}")
  target_link_libraries(weft_runtime PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(weft_runtime PRIVATE src/diagnosis/nvtx_absent.cpp)
endif()
# Exit hooks of other threads point into the library, so it must outlast dlclose.
target_link_options(weft_runtime PRIVATE "LINKER:-z,nodelete")

if(WEFT_HAS_CUDA)
  weft_add_library(cuda
    src/cuda/buffer_pool.cpp
    src/cuda/cuda_api.cpp
    src/cuda/cuda_scope.cpp
    src/cuda/device.cpp
    src/cuda/graph_capture.cpp
    src/cuda/staged_copy.cpp)
  target_include_directories(weft_cuda PRIVATE src)
  target_link_libraries(weft_cuda PUBLIC weft::runtime CUDA::cudart PRIVATE ${CMAKE_DL_LIBS})
  if(NOT WEFT_HAS_NO_NVCC AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.4)
    target_sources(weft_cuda PRIVATE src/cuda/graph_loop.cu)
  else()
    target_sources(weft_cuda PRIVATE src/cuda/graph_loop_absent.cpp)
  endif()
  install(DIRECTORY include/ TYPE INCLUDE REGEX "/weft/mpi[^/]*$" EXCLUDE)
else()
  install(DIRECTORY include/ TYPE INCLUDE REGEX "/weft/(cuda|mpi[^/]*$)" EXCLUDE)
endif()

if(WEFT_MPI)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(WEFT_MPI AND MPI_CXX_FOUND)
  weft_add_library(mpi
    src/mpi/communicator.cpp
    src/mpi/driving.cpp
    src/mpi/errors.cpp
    src/mpi/message.cpp
    src/mpi/message_queue.cpp)
  target_include_directories(weft_mpi PRIVATE src)
  target_link_libraries(weft_mpi PUBLIC weft::runtime MPI::MPI_CXX)
  install(FILES include/weft/mpi.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/weft")
  if(WEFT_HAS_CUDA)
    install(FILES include/weft/mpi_cuda.hpp DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/weft")
  endif()
endif()
