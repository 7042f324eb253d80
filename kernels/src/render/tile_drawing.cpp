#include <weft/kernels/render.hpp>

#include "render/circle_geometry.hpp"
#include "render/cpu_tiling.hpp"
#include "render/occlusion.hpp"
#include "simd/targets.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace weft::kernels::render {
namespace {

// Outside AVX2 code GCC gives Floats8 an alignment of 16, so what is read through it states its own.
using Floats4 = float __attribute__((vector_size(16), may_alias));
using Floats8 = float __attribute__((vector_size(32), may_alias));

/// The circles in both a tile's row and its column, in batches whose loads from memory overlap.
template <Order Walk>
class TileCircles {
 public:
  TileCircles(std::span<const Circle> circles, const std::uint64_t* column_line, const std::uint64_t* row_line)
      : circles_(circles), column_line_(column_line), row_line_(row_line), words_(line_words(circles.size())) {}

  /// Empty at the end.
  std::span<const Circle* const> next_batch() {
    constexpr bool is_backward = Walk == Order::last_to_first;
    std::size_t count = 0;
    std::size_t seen = words_seen_;
    for (; seen < words_ && count < least_batch; ++seen) {
      const std::size_t word = is_backward ? words_ - 1 - seen : seen;
      for (std::uint64_t bits = column_line_[word] & row_line_[word]; bits != 0; ++count) {
        const int bit = is_backward ? 63 - std::countl_zero(bits) : std::countr_zero(bits);
        bits ^= std::uint64_t{1} << bit;
        batch_[count] = &circles_[word * word_bits + bit];
        __builtin_prefetch(batch_[count]);
      }
    }
    words_seen_ = seen;
    return {batch_.data(), count};
  }

 private:
  static constexpr std::size_t least_batch = 32;

  std::span<const Circle> circles_;
  const std::uint64_t* column_line_;
  const std::uint64_t* row_line_;
  std::size_t words_;
  std::size_t words_seen_ = 0;
  std::array<const Circle*, least_batch + word_bits> batch_;
};

/// One tile's pixels while it is drawn. A pixel's value is its colour plus its transmittance times white.
template <class Floats>
class TilePixels {
 public:
  TilePixels(Extent extent, int left, int bottom)
      : extent_(extent),
        left_(left),
        bottom_(bottom),
        width_(std::min(tile_side, extent.width - left)),
        height_(std::min(tile_side, extent.height - bottom)) {
    for (int i = 0; i < tile_side; ++i) {
      x_[i] = pixel_centre(left + i, extent.width);
      y_[i] = pixel_centre(bottom + i, extent.height);
    }
  }

  /// False if it gave up: see occlusion.hpp.
  template <Order Walk>
  bool draw(TileCircles<Walk> circles) {
    clear<Walk>();
    int faint = 0;
    for (auto batch = circles.next_batch(); !batch.empty(); batch = circles.next_batch()) {
      for (const Circle* circle : batch) {
        if constexpr (Walk == Order::last_to_first) {
          if (circle->fade > 0 || (is_faint(circle->alpha) && ++faint > faint_allowance)) return false;
          blend_beneath(*circle);
          if (open_rows_.empty()) return true;
        } else {
          blend_over(*circle);
        }
      }
    }
    return true;
  }

  void store(std::span<float> image) const {
    for (int y = 0; y < height_; ++y) {
      const Row& row = rows_[y];
      float* __restrict const out = image.data() + extent_.floats_in(bottom_ + y) + left_ * channels;
      for (int x = 0; x < width_; ++x) {
        for (int c = 0; c < channels; ++c) out[x * channels + c] = row.colour[c][x] + row.transmittance[x];
      }
    }
  }

 private:
  static constexpr int lanes = sizeof(Floats) / sizeof(float);
  using Line = std::array<float, tile_side>;
  struct Row {
    std::array<Line, channels> colour;
    Line transmittance;
  };

  static Floats& at(Line& line, int x) { return *reinterpret_cast<Floats*>(&line[x]); }

  template <Order Walk>
  void clear() {
    constexpr float colour = Walk == Order::last_to_first ? 0 : 1;
    alignas(64) Line transmittance{};  // Pixels beyond the image's edge start hidden.
    std::fill_n(transmittance.begin(), width_, 1 - colour);
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < tile_side; x += lanes) {
        for (Line& line : rows_[y].colour) at(line, x) = Floats{} + colour;
        at(rows_[y].transmittance, x) = at(transmittance, x);
      }
    }
    open_rows_ = {0, height_};
  }

  /// Calls `blend(row, x, squared distances, which are covered)` for each vector of open pixels that the circle may
  /// reach. Returns their rows.
  template <class Blend>
  Range sweep(const Circle& circle, const Blend& blend) {
    const Range columns = pixels_reached(circle.x, circle.radius, extent_.width);
    const Range rows = pixels_reached(circle.y, circle.radius, extent_.height);
    const Range xs{std::max(columns.begin - left_, 0) / lanes * lanes, std::min(columns.end - left_, width_)};
    const Range ys{std::max(rows.begin - bottom_, open_rows_.begin), std::min(rows.end - bottom_, open_rows_.end)};
    const float radius_squared = circle.radius * circle.radius;
    for (int y = ys.begin; y < ys.end; ++y) {
      const float dy = y_[y] - circle.y;
      for (int x = xs.begin; x < xs.end; x += lanes) {
        const Floats dx = at(x_, x) - circle.x;
        const Floats squares = dx * dx + dy * dy;
        blend(rows_[y], x, squares, squares <= radius_squared);
      }
    }
    return ys;
  }

  void blend_beneath(const Circle& listed) {
    const Circle circle = listed;  // A copy cannot alias the pixels.
    const float kept = 1 - circle.alpha;
    const std::array added{circle.alpha * circle.red, circle.alpha * circle.green, circle.alpha * circle.blue};
    close_hidden_rows(sweep(circle, [&](Row& row, int x, const Floats&, const auto& covered) {
      const Floats before = at(row.transmittance, x);
      const Floats weight = covered ? before : Floats{};
      for (int c = 0; c < channels; ++c) at(row.colour[c], x) += weight * added[c];
      // A hidden pixel beside open ones must not sink into denormals, which are a hundred times slower.
      at(row.transmittance, x) = (covered & (before > 0x1p-40F)) ? before * kept : before - weight;
    }));
  }

  void blend_over(const Circle& listed) {
    const Circle circle = listed;
    const std::array own{circle.red, circle.green, circle.blue};
    const auto mix = [&](Row& row, int x, const auto& alpha, const auto& covered) {
      for (int c = 0; c < channels; ++c) {
        Floats& colour = at(row.colour[c], x);
        colour = covered ? alpha * own[c] + (1 - alpha) * colour : colour;
      }
    };
    if (const float slope = fade_slope(circle.alpha, circle.fade, circle.radius * circle.radius); slope > 0) {
      sweep(circle, [&](Row& row, int x, const Floats& squares, const auto& covered) {
        mix(row, x, circle.alpha - slope * squares, covered);
      });
    } else {
      sweep(circle, [&](Row& row, int x, const Floats&, const auto& covered) { mix(row, x, circle.alpha, covered); });
    }
  }

  void close_hidden_rows(Range changed) {
    Range& open = open_rows_;
    if (changed.begin == open.begin) {
      while (!open.empty() && is_hidden(rows_[open.begin])) ++open.begin;
    }
    if (changed.end == open.end) {
      while (!open.empty() && is_hidden(rows_[open.end - 1])) --open.end;
    }
  }

  static bool is_hidden(Row& row) {
    auto shows = at(row.transmittance, 0) > hidden_transmittance;
    for (int x = lanes; x < tile_side; x += lanes) shows |= at(row.transmittance, x) > hidden_transmittance;
    int any = 0;
    for (int lane = 0; lane < lanes; ++lane) any |= shows[lane];
    return any == 0;
  }

  alignas(64) std::array<Row, tile_side> rows_;
  alignas(64) Line x_;
  Line y_;
  Extent extent_;
  int left_;
  int bottom_;
  int width_;
  int height_;
  Range open_rows_;  ///< Every pixel of the other rows is hidden.
};

struct TileJob {
  std::span<const Circle> circles;
  Extent extent;
  std::span<const std::uint64_t> bins;
  int tile;
  std::span<float> image;
};

template <class Floats>
void draw_with(const TileJob& job) {
  const TileGrid grid(job.extent, tile_side);
  const int column = job.tile % grid.columns;
  const int row = job.tile / grid.columns;
  const std::size_t words = line_words(job.circles.size());
  const std::uint64_t* const column_line = job.bins.data() + column * words;
  const std::uint64_t* const row_line = job.bins.data() + (grid.columns + row) * words;

  TilePixels<Floats> pixels(job.extent, column * tile_side, row * tile_side);
  if (!pixels.draw(TileCircles<Order::last_to_first>(job.circles, column_line, row_line))) {
    pixels.draw(TileCircles<Order::first_to_last>(job.circles, column_line, row_line));
  }
  pixels.store(job.image);
}

// Flattening compiles all that these call for their own instruction set.
[[gnu::flatten]] void draw_sse2(const TileJob& job) { draw_with<Floats4>(job); }
[[gnu::flatten]] WEFT_TARGET_AVX2 void draw_avx2(const TileJob& job) { draw_with<Floats8>(job); }

}  // namespace

void draw_tile(std::span<const Circle> circles, Extent extent, std::span<const std::uint64_t> bins, int tile,
               std::span<float> image, InstructionSet set) {
  (set >= InstructionSet::avx2 ? draw_avx2 : draw_sse2)({circles, extent, bins, tile, image});
}

}  // namespace weft::kernels::render
