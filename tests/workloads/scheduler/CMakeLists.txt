# One program for the scheduler, overhead and pattern tests, and saxpy.
weft_add_test(weft_scheduling_tests SOURCES scheduler_test.cpp LIBRARIES weft_benchmarks)
