# Its tests are part of the program in tests/workloads/search.
