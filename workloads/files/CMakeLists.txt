target_sources(weft_workloads PRIVATE cells.cpp input_file.cpp number_text.cpp output_file.cpp table.cpp text_encoding.cpp)
