weft_extend_test(weft_interface_tests SOURCES array_test.cpp output_file_test.cpp saved_forms_test.cpp table_test.cpp)

# With Clang, `--target weft_fuzz_files` builds the readers with libFuzzer and the sanitizers. docs/contributing.md has the recipe.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  find_package(fmt REQUIRED)
  find_package(ICU REQUIRED COMPONENTS uc i18n)
  set(workloads "${PROJECT_SOURCE_DIR}/workloads")
  set(harness "${PROJECT_SOURCE_DIR}/harness")
  file(GLOB readers "${harness}/files/*.cpp")
  add_executable(weft_fuzz_files EXCLUDE_FROM_ALL
    fuzz_files.cpp ${readers} "${workloads}/interface/arguments.cpp" "${harness}/support/free_memory.cpp")
  weft_configure(weft_fuzz_files)
  target_include_directories(weft_fuzz_files PRIVATE "${harness}" "${workloads}")
  target_link_libraries(weft_fuzz_files PRIVATE fmt::fmt ICU::uc ICU::i18n)
  target_compile_options(weft_fuzz_files PRIVATE -O1 -g -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  target_link_options(weft_fuzz_files PRIVATE -fsanitize=fuzzer,address,undefined)
endif()
