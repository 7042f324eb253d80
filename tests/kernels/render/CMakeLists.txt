weft_extend_test(weft_render_tests SOURCES drawing_test.cpp hard_scenes.cpp)
