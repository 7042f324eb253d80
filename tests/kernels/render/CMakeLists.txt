# These tests are part of weft_render_test: see tests/workloads/render.
