find_package(CLI11 2.1 REQUIRED)
find_package(nlohmann_json 3 REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(benchmarks)

# The rest of the program but main(), so that tests can run it on workloads of their own.
add_library(weft_harness STATIC
  cli/command_line.cpp
  cli/runtime_flags.cpp
  cli/timeout.cpp
  commands/bench.cpp
  commands/hang.cpp
  commands/info.cpp
  commands/list.cpp
  commands/report.cpp
  commands/run.cpp
  commands/sweep.cpp
  commands/workload_command.cpp
  machine/affinity.cpp
  machine/machine.cpp
  machine/process_load.cpp
  machine/session.cpp
  measuring/measure.cpp
  measuring/pace.cpp
  measuring/plan.cpp
  measuring/reference_exe.cpp
  measuring/selection.cpp
  measuring/series.cpp
  measuring/verdict.cpp
  output/csv.cpp
  output/footnotes.cpp
  output/json.cpp
  output/sweep_table.cpp
  output/table.cpp
  page/page.cpp
  page/plot.cpp
  plugins.cpp
  program.cpp
  records/baseline.cpp
  records/grid.cpp
  records/overview.cpp
  records/record.cpp
  records/saved_run.cpp)
weft_configure(weft_harness)
target_link_libraries(weft_harness
  PUBLIC weft_benchmarks
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json fmt::fmt ${CMAKE_DL_LIBS})
# Nothing that is timed runs here, and it compiles in half the time.
target_compile_options(weft_harness PRIVATE "$<$<AND:$<COMPILE_LANGUAGE:CXX>,$<CONFIG:Release>>:-O1>")
set_source_files_properties(cli/command_line.cpp output/json.cpp records/saved_run.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(machine/machine.cpp PROPERTIES COMPILE_DEFINITIONS
  "WEFT_VERSION=\"${PROJECT_VERSION}\";WEFT_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
if(WEFT_HAS_CUDA)
  target_sources(weft_harness PRIVATE machine/endless_kernel.cu machine/gpus_cuda.cpp)
else()
  target_sources(weft_harness PRIVATE machine/gpus_none.cpp)
endif()

add_executable(weft main.cpp)
weft_configure(weft)
target_link_libraries(weft PRIVATE weft_harness)
file(RELATIVE_PATH libraries "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(weft PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}")
weft_install_target(weft)
if(NOT libraries STREQUAL "../lib")
  target_link_options(weft PRIVATE "LINKER:-rpath,$ORIGIN/../lib") # Where the build tree has them.
endif()
