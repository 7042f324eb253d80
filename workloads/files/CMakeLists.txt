target_sources(weft_workloads PRIVATE
  array.cpp array_input.cpp array_output.cpp cells.cpp conversion.cpp input_file.cpp npy.cpp number_text.cpp
  output_file.cpp table.cpp text_encoding.cpp text_table.cpp)
