find_package(PNG REQUIRED)
weft_add_test(weft_render_tests
  SOURCES command_test.cpp render_test.cpp scenes_test.cpp
  CUDA_SOURCES gpu_render_test.cpp
  LIBRARIES weft_benchmarks PNG::PNG)

if(WEFT_SDL_HEADER)
  add_test(NAME Render.ShowsInAWindowWhatItWrites COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/window_test.sh" $<TARGET_FILE:weft>)
  set_tests_properties(Render.ShowsInAWindowWhatItWrites PROPERTIES TIMEOUT 120 SKIP_RETURN_CODE 77)
endif()
