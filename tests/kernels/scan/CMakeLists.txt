# These files are part of scan_tests: see tests/workloads/scan.
