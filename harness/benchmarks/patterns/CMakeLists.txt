weft_add_benchmarks(patterns SOURCES busy_work.cpp cholesky.cpp forks.cpp loops.cpp patterns.cpp steps.cpp tbb_peers.cpp)
weft_add_openmp_source(openmp_peers.cpp OTHERWISE openmp_absent.cpp)
weft_add_taskflow_source(taskflow_peers.cpp OTHERWISE taskflow_absent.cpp)
