# These tests are part of weft_render_tests: see tests/workloads/render.
