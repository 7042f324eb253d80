set(cuda_sources few_circles.cu per_pixel.cu tile_binning.cu tile_drawing.cu)
weft_add_kernels(
  EXPORTS render::bin_circles render::bin_parts render::bin_words render::draw_in_order render::draw_tile
          render::tile_grid render::gpu::bin_circles render::gpu::bin_words render::gpu::draw_tiles render::gpu::tile_grid
  SOURCES plain_drawing.cpp VECTOR_SOURCES tile_binning.cpp tile_drawing.cpp CUDA_SOURCES ${cuda_sources})
# The GPU shares circle_geometry.hpp with the CPU, and must round it the same way.
set_source_files_properties(${cuda_sources} TARGET_DIRECTORY weft_kernels_internals PROPERTIES COMPILE_OPTIONS --fmad=false)
# Lets the compiler turn comparisons into vector selects. No result changes.
set_source_files_properties(plain_drawing.cpp tile_binning.cpp tile_drawing.cpp TARGET_DIRECTORY weft_kernels_internals
                            PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
