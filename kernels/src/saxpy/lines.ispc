// Compiled once for each instruction set, under the name SAXPY_LINES. lines.hpp has the contract.

static const uniform int floats_per_line = 16;

export void SAXPY_LINES(uniform float a, const uniform float* uniform x, const uniform float* uniform y,
                        uniform float* uniform result, uniform uint64 lines, uniform bool is_streaming) {
  // The pointers move, not an index, since ISPC's offsets are 32 bits wide.
  for (; lines != 0; --lines, x += floats_per_line, y += floats_per_line, result += floats_per_line) {
    for (uniform int i = 0; i < floats_per_line; i += programCount) {
      const float value = a * x[i + programIndex] + y[i + programIndex];
      if (is_streaming) {
        streaming_store(result + i, value);
      } else {
        result[i + programIndex] = value;
      }
    }
  }
}
