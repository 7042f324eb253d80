find_package(ICU REQUIRED COMPONENTS uc i18n)
target_link_libraries(weft_benchmarks PRIVATE ICU::uc ICU::i18n)

target_sources(weft_benchmarks PRIVATE
  array.cpp array_input.cpp array_output.cpp cells.cpp column_layout.cpp conversion.cpp draft_name.cpp file_uses.cpp
  grid_reader.cpp input_file.cpp npy.cpp number_text.cpp other_formats.cpp output_file.cpp paths.cpp plain_text.cpp
  table.cpp text_encoding.cpp text_table.cpp)
