#pragma once

#include "files/output_file.hpp"
#include "render/bench/image.hpp"

#include <cstdint>
#include <string_view>

namespace weft::workloads::render {

enum class ImageFormat : std::uint8_t { ppm, png };

/// By the extension, in either case. Throws an InputError for any other.
[[nodiscard]] ImageFormat format_of(std::string_view path);

/// Writes the top row first. It does not commit the file.
void write_image(const Image& image, ImageFormat format, OutputFile& file);

}  // namespace weft::workloads::render
