#include "render/bench/image_file.hpp"

#include "interface/errors.hpp"

#include <png.h>

#include <algorithm>
#include <cctype>
#include <csetjmp>
#include <exception>
#include <new>
#include <string>
#include <vector>

namespace weft::workloads::render {
namespace {

constexpr std::size_t bytes_a_write = 1 << 18;

void write_ppm(const Image& image, OutputFile& file) {
  const auto [width, height] = image.extent();
  file.write("P6\n" + std::to_string(width) + " " + std::to_string(height) + "\n255\n");
  std::vector<std::uint8_t> bytes;
  for (int y = height - 1; y >= 0; --y) {
    append_row(image, y, bytes);
    if (y > 0 && bytes.size() < bytes_a_write) continue;
    file.write(std::as_bytes(std::span(bytes)));
    bytes.clear();
  }
}

class PngWriter {
 public:
  explicit PngWriter(OutputFile& file)
      : file_(file),
        png_(png_create_write_struct(PNG_LIBPNG_VER_STRING, this, on_error, nullptr)),
        info_(png_create_info_struct(png_)) {}
  PngWriter(const PngWriter&) = delete;
  PngWriter& operator=(const PngWriter&) = delete;
  ~PngWriter() { png_destroy_write_struct(&png_, &info_); }

  void write(const Image& image) {
    if (info_ == nullptr) throw std::bad_alloc();
    // libpng reports errors by a jump to here, so nothing below may own a resource.
    if (setjmp(png_jmpbuf(png_)) != 0) std::rethrow_exception(failure_);
    png_set_write_fn(png_, this, on_bytes, [](png_structp) {});
    png_set_compression_buffer_size(png_, bytes_a_write);
    // Flat discs turn into runs of zeros under this filter, which the fastest levels pack well.
    png_set_filter(png_, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
    png_set_compression_level(png_, 2);
    png_set_IHDR(png_, info_, image.extent().width, image.extent().height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png_, info_);
    for (int y = image.extent().height - 1; y >= 0; --y) {
      row_.clear();
      append_row(image, y, row_);
      png_write_row(png_, row_.data());
    }
    png_write_end(png_, nullptr);
  }

 private:
  static void on_bytes(png_structp png, png_bytep bytes, std::size_t count) {
    PngWriter& writer = *static_cast<PngWriter*>(png_get_io_ptr(png));
    try {
      writer.file_.write(std::as_bytes(std::span(bytes, count)));
      return;
    } catch (...) {
      writer.failure_ = std::current_exception();
    }
    png_longjmp(png, 1);
  }

  [[noreturn]] static void on_error(png_structp png, png_const_charp message) {
    static_cast<PngWriter*>(png_get_error_ptr(png))->failure_ =
        std::make_exception_ptr(std::runtime_error(std::string("cannot encode the PNG: ") + message));
    png_longjmp(png, 1);
  }

  OutputFile& file_;
  std::exception_ptr failure_;
  std::vector<std::uint8_t> row_;
  png_structp png_;
  png_infop info_;
};

}  // namespace

ImageFormat format_of(std::string_view path) {
  std::string extension(path.substr(std::min(path.rfind('.'), path.size())));
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (extension == ".ppm") return ImageFormat::ppm;
  if (extension == ".png") return ImageFormat::png;
  throw InputError("the output's name must end in .ppm or .png, and '" + std::string(path) + "' does not");
}

void write_image(const Image& image, ImageFormat format, OutputFile& file) {
  if (format == ImageFormat::ppm) {
    write_ppm(image, file);
  } else {
    PngWriter(file).write(image);
  }
}

}  // namespace weft::workloads::render
