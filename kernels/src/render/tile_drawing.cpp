#include <weft/kernels/render.hpp>

#include "render/circle_geometry.hpp"
#include "render/cpu_tiling.hpp"
#include "render/occlusion.hpp"

#define WEFT_NO_AVX512
#include "vector_dispatch.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <bit>

HWY_BEFORE_NAMESPACE();
namespace weft::kernels::render::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, 8>;
using Floats = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;

Floats all(float value) { return hn::Set(Tag(), value); }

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
  static constexpr int lanes = hn::MaxLanes(Tag());
  using Line = std::array<float, tile_side>;
  struct Row {
    std::array<Line, channels> colour;
    Line transmittance;
  };

  static Floats at(const Line& line, int x) { return hn::Load(Tag(), &line[x]); }
  static void put(Line& line, int x, Floats values) { hn::Store(values, Tag(), &line[x]); }

  template <Order Walk>
  void clear() {
    constexpr float colour = Walk == Order::last_to_first ? 0 : 1;
    alignas(64) Line transmittance{};  // Pixels beyond the image's edge start hidden.
    std::fill_n(transmittance.begin(), width_, 1 - colour);
    for (int y = 0; y < height_; ++y) {
      for (int x = 0; x < tile_side; x += lanes) {
        for (Line& line : rows_[y].colour) put(line, x, all(colour));
        put(rows_[y].transmittance, x, at(transmittance, x));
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
        const Floats dx = at(x_, x) - all(circle.x);
        const Floats squares = dx * dx + all(dy * dy);
        blend(rows_[y], x, squares, squares <= all(radius_squared));
      }
    }
    return ys;
  }

  void blend_beneath(const Circle& listed) {
    const Circle circle = listed;  // A copy cannot alias the pixels.
    const float kept = 1 - circle.alpha;
    const std::array added{circle.alpha * circle.red, circle.alpha * circle.green, circle.alpha * circle.blue};
    close_hidden_rows(sweep(circle, [&](Row& row, int x, Floats, Mask covered) HWY_ATTR {
      const Floats before = at(row.transmittance, x);
      const Floats weight = hn::IfThenElseZero(covered, before);
      for (int c = 0; c < channels; ++c) put(row.colour[c], x, at(row.colour[c], x) + weight * all(added[c]));
      // A hidden pixel beside open ones must not sink into denormals, which are a hundred times slower.
      const Mask dims = hn::And(covered, before > all(0x1p-40F));
      put(row.transmittance, x, hn::IfThenElse(dims, before * all(kept), before - weight));
    }));
  }

  void blend_over(const Circle& listed) {
    const Circle circle = listed;
    const std::array own{circle.red, circle.green, circle.blue};
    const auto mix = [&](Row& row, int x, Floats alpha, Mask covered) HWY_ATTR {
      for (int c = 0; c < channels; ++c) {
        const Floats colour = at(row.colour[c], x);
        put(row.colour[c], x, hn::IfThenElse(covered, alpha * all(own[c]) + (all(1) - alpha) * colour, colour));
      }
    };
    if (const float slope = fade_slope(circle.alpha, circle.fade, circle.radius * circle.radius); slope > 0) {
      sweep(circle, [&](Row& row, int x, Floats squares, Mask covered)
                        HWY_ATTR { mix(row, x, all(circle.alpha) - all(slope) * squares, covered); });
    } else {
      sweep(circle, [&](Row& row, int x, Floats, Mask covered) HWY_ATTR { mix(row, x, all(circle.alpha), covered); });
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

  static bool is_hidden(const Row& row) {
    Mask shows = at(row.transmittance, 0) > all(hidden_transmittance);
    for (int x = lanes; x < tile_side; x += lanes)
      shows = hn::Or(shows, at(row.transmittance, x) > all(hidden_transmittance));
    return hn::AllFalse(Tag(), shows);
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

// Flattening compiles all that it calls for its own instruction set.
HWY_FLATTEN void draw(std::span<const Circle> circles, Extent extent, std::span<const std::uint64_t> bins, int tile,
                      std::span<float> image) {
  const TileGrid grid(extent, tile_side);
  const int column = tile % grid.columns;
  const int row = tile / grid.columns;
  const std::size_t words = line_words(circles.size());
  const std::uint64_t* const column_line = bins.data() + column * words;
  const std::uint64_t* const row_line = bins.data() + (grid.columns + row) * words;

  TilePixels pixels(extent, column * tile_side, row * tile_side);
  if (!pixels.draw(TileCircles<Order::last_to_first>(circles, column_line, row_line))) {
    pixels.draw(TileCircles<Order::first_to_last>(circles, column_line, row_line));
  }
  pixels.store(image);
}

}  // namespace
}  // namespace weft::kernels::render::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::kernels::render {

void draw_tile(std::span<const Circle> circles, Extent extent, std::span<const std::uint64_t> bins, int tile,
               std::span<float> image, InstructionSet set) {
  WEFT_VERSION_FOR(set, draw)(circles, extent, bins, tile, image);
}

}  // namespace weft::kernels::render
#endif
