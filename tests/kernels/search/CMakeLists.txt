weft_extend_test(weft_search_tests SOURCES plan_test.cpp)
