weft_add_benchmarks(scheduler SOURCES
  fibonacci.cpp mandelbrot.cpp math_operations.cpp ping_pong.cpp program_benchmark.cpp scheduler.cpp strict_graph.cpp
  tbb_references.cpp)
