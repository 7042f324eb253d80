# These files are part of weft_scan_tests: see tests/workloads/scan.
