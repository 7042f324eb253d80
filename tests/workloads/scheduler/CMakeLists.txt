# One program for the scheduler tests, the overhead tests and saxpy.
weft_add_test(weft_scheduling_tests SOURCES scheduler_test.cpp LIBRARIES weft::workloads)
