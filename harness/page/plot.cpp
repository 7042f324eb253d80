#include "page/plot.hpp"

#include "output/numbers.hpp"
#include "page/markup.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace weft::harness {
namespace {

constexpr double width = 680;
constexpr double height = 380;
constexpr double left = 70;
constexpr double right = width - 30;
constexpr double top = 12;
constexpr double bottom = height - 46;
constexpr int most_ticks = 10;
constexpr std::size_t colours = 10;  // The classes c0 to c9 of the page's style sheet.

struct Curve {
  const Column* column;
  std::map<std::uint64_t, double> ms{};
};

/// From the whole power of `base` below the values to the one above.
class LogScale {
 public:
  LogScale(double base, const std::set<double>& values, double from_pixel, double to_pixel)
      : base_(base),
        first_(static_cast<int>(std::floor(power_of(*values.begin()) + slack))),
        last_(std::max(first_ + 1, static_cast<int>(std::ceil(power_of(*values.rbegin()) - slack)))),
        from_pixel_(from_pixel),
        to_pixel_(to_pixel) {}

  [[nodiscard]] double pixel(double value) const {
    return std::lerp(from_pixel_, to_pixel_, (power_of(value) - first_) / (last_ - first_));
  }

  [[nodiscard]] std::vector<int> ticks() const {
    std::vector<int> powers;
    for (int power = first_; power <= last_; power += (last_ - first_ - 1) / most_ticks + 1) powers.push_back(power);
    return powers;
  }

 private:
  static constexpr double slack = 0.02;  // So that 2^k - 3 adds no empty octave.

  [[nodiscard]] double power_of(double value) const { return std::log(value) / std::log(base_); }

  double base_;
  int first_;
  int last_;
  double from_pixel_;
  double to_pixel_;
};

std::string label_of(const Column& column) {
  return escaped(column.device + (column.is_reference ? " reference: " : " weft: ") + column.name);
}

std::string axes_of(const LogScale& x, const LogScale& y, const char* x_name) {
  constexpr int last_written_out = 12;
  std::string svg;
  for (const int power : x.ticks()) {
    svg += fmt::format(
        R"(<path class="rule" d="M{0:.1f} {1}V{2}"/><text x="{0:.1f}" y="{3}" text-anchor="middle">{4}</text>)",
        x.pixel(std::exp2(power)), top, bottom, bottom + 18,
        power <= last_written_out ? fmt::format("{}", 1 << power) : fmt::format("2^{}", power));
  }
  for (const int power : y.ticks()) {
    const double ms = std::pow(10.0, power);
    svg += fmt::format(
        R"(<path class="rule" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{1:.1f}" dy="4" text-anchor="end">{4:g}</text>)",
        left, y.pixel(ms), right, left - 8, ms);
  }
  return svg + fmt::format(R"svg(<text x="{}" y="{}" text-anchor="middle">{}</text>)svg"
                           R"svg(<text transform="translate(14 {}) rotate(-90)" text-anchor="middle">ms</text>)svg",
                           (left + right) / 2, height - 6, x_name, (top + bottom) / 2);
}

std::string figure_of(const std::string& caption, const std::vector<Curve>& curves, const char* x_name) {
  std::set<double> xs;
  std::set<double> ys;
  for (const Curve& curve : curves) {
    for (const auto& [value, ms] : curve.ms) {
      xs.insert(static_cast<double>(value));
      ys.insert(ms);
    }
  }
  const LogScale x(2, xs, left, right);
  const LogScale y(10, ys, bottom, top);
  std::string svg = axes_of(x, y, x_name);
  std::string legend;
  for (std::size_t i = 0; i < curves.size(); ++i) {
    const Column& column = *curves[i].column;
    std::string line;
    std::string dots;
    for (const auto& [value, ms] : curves[i].ms) {
      const double across = x.pixel(static_cast<double>(value));
      line += fmt::format("{:.1f},{:.1f} ", across, y.pixel(ms));
      dots += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3"><title>{}, {} {}: {} ms</title></circle>)", across,
                          y.pixel(ms), label_of(column), x_name, size_text(value), figure(ms));
    }
    const std::string style = fmt::format("c{}{}", i % colours, column.is_reference ? " reference" : "");
    svg += fmt::format(R"(<g class="{}"><polyline points="{}"/>{}</g>)", style, line, dots) + '\n';
    legend += fmt::format(R"(<li><i class="{}"></i>{}</li>)", style, label_of(column));
  }
  return fmt::format(R"(<figure><figcaption>{0}</figcaption><svg viewBox="0 0 {1} {2}" role="img" aria-label="{0}">)"
                     "{3}</svg><ul>{4}</ul></figure>\n",
                     escaped(caption), width, height, svg, legend);
}

std::size_t longest_axis(const Grid& grid) {
  return std::ranges::max(grid.axes, {}, [&](std::size_t axis) {
    std::set<std::uint64_t> values;
    for (const Point& point : grid.points) values.insert(point.at(axis));
    return values.size();
  });
}

}  // namespace

std::string plots_of(const Grid& grid) {
  const std::size_t along = longest_axis(grid);
  std::map<Point, std::vector<Curve>> plots;  // By the values on the other axes.
  for (const Column& column : grid.columns) {
    for (const auto& [point, cell] : column.cells) {
      if (point.at(along) == 0 || cell.ms.value_or(0) <= 0) continue;  // Zero has no logarithm.
      Point others = point;
      others.at(along) = 0;
      std::vector<Curve>& curves = plots[others];
      if (curves.empty() || curves.back().column != &column) curves.push_back({&column});
      curves.back().ms[point.at(along)] = *cell.ms;
    }
  }
  std::string html;
  for (const auto& [others, curves] : plots) {
    if (std::ranges::all_of(curves, [](const Curve& curve) { return curve.ms.size() < 2; })) continue;
    std::string caption = grid.title() + " by " + axis_names.at(along);
    for (std::size_t axis = 0; axis < others.size(); ++axis) {
      if (others.at(axis) != 0) caption += fmt::format(", {} {}", axis_names.at(axis), size_text(others.at(axis)));
    }
    html += figure_of(caption, curves, axis_names.at(along));
  }
  return html;
}

}  // namespace weft::harness
