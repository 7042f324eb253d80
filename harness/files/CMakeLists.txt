find_package(ICU REQUIRED COMPONENTS uc i18n)
target_link_libraries(weft_benchmarks PRIVATE ICU::uc ICU::i18n)

# The C library has iconv, but in a prefix such as conda's, GNU's header beside ICU's takes its place.
find_library(WEFT_ICONV_LIBRARY iconv)
if(WEFT_ICONV_LIBRARY)
  target_link_libraries(weft_benchmarks PRIVATE "${WEFT_ICONV_LIBRARY}")
endif()

target_sources(weft_benchmarks PRIVATE
  array.cpp array_input.cpp array_output.cpp cells.cpp column_layout.cpp conversion.cpp draft_name.cpp file_uses.cpp
  grid_reader.cpp input_file.cpp npy.cpp number_text.cpp other_formats.cpp output_file.cpp paths.cpp plain_text.cpp
  table.cpp text_encoding.cpp text_table.cpp)
