#include "benchmarks/scheduler/program.hpp"

#include <algorithm>

namespace weft::workloads::scheduler {
namespace {

constexpr std::size_t row_groups = 128;
constexpr int max_iterations = 256;

int iterations_to_escape(float c_re, float c_im) {
  float re = c_re;
  float im = c_im;
  int iterations = 0;
  for (; iterations < max_iterations && re * re + im * im <= 4; ++iterations) {
    const float next_re = c_re + (re * re - im * im);
    im = c_im + 2 * re * im;
    re = next_re;
  }
  return iterations;
}

class Mandelbrot final : public Program {
 public:
  explicit Mandelbrot(const Scale& scale) : width_(scale.work), height_(width_ * 3 / 4), image_(width_ * height_) {
    add({"mandelbrot", row_groups, TaskBody::of(*this), {}, image_});
  }

  void operator()(std::size_t task) {
    for (std::size_t row = task; row < height_; row += row_groups) draw_row(row, image_);
  }

  void poison() override { std::ranges::fill(image_, -1); }

  std::optional<std::string> check() override {
    if (expected_.empty()) {
      expected_.resize(image_.size());
      for (std::size_t row = 0; row < height_; ++row) draw_row(row, expected_);
    }
    const auto [found, expected] = std::ranges::mismatch(image_, expected_);
    if (found == image_.end()) return std::nullopt;
    return mismatch("pixel", found - image_.begin(), *found, *expected);
  }

 private:
  /// One copy of the code, so that the check rounds as the tasks do.
  [[gnu::noinline]] void draw_row(std::size_t row, std::span<int> image) const {
    const float im = -1 + static_cast<float>(row) * (2 / static_cast<float>(height_));
    const float pixel_width = 3 / static_cast<float>(width_);
    for (std::size_t column = 0; column < width_; ++column) {
      image[row * width_ + column] = iterations_to_escape(-2 + static_cast<float>(column) * pixel_width, im);
    }
  }

  std::size_t width_;
  std::size_t height_;
  std::vector<int> image_;
  std::vector<int> expected_;  ///< Drawn by the first check.
};

}  // namespace

std::unique_ptr<Program> mandelbrot(const Scale& scale) { return std::make_unique<Mandelbrot>(scale); }

}  // namespace weft::workloads::scheduler
