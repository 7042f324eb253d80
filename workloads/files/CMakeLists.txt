target_sources(weft_workloads PRIVATE output_file.cpp)
