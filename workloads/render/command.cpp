#include "render/command.hpp"

#include "render/cpu_frame.hpp"
#include "render/image_file.hpp"
#include "support/timing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>
#include <vector>

namespace weft::workloads::render {
namespace {

Drawing draw_on_cpu(std::span<const Circle> circles, const Plan& plan, Context& context) {
  TaskSystem& tasks = context.tasks;
  CpuFrame frame({circles.begin(), circles.end()}, plan);
  // Even where drawing does not need it, clearing maps the image's pages, which is no part of rendering.
  const double clear_ms = wall_ms([&] { tasks.wait(frame.clear(tasks)); });
  const double render_ms = wall_ms([&] { tasks.wait(frame.draw(tasks)); });
  return {std::move(frame.image()), clear_ms, render_ms};
}

/// Compares a band at a time, so that the largest image needs no second copy.
std::optional<std::string> check_against_cpuref(std::span<const Circle> circles, const Image& image,
                                                TaskSystem& tasks) {
  constexpr int band_rows = 64;
  const Extent extent = image.extent();
  std::vector<std::optional<std::string>> faults((extent.height + band_rows - 1) / band_rows);
  const auto check_band = [&](std::size_t band) {
    const int first = static_cast<int>(band) * band_rows;
    const Range rows{first, std::min(first + band_rows, extent.height)};
    std::vector<float> expected(extent.floats_in(rows.size()));
    draw_cpuref(circles, extent, rows, expected);
    faults[band] = first_difference(image, rows, expected);
  };
  tasks.run(faults.size(), check_band, {.name = "check image"});
  const auto fault = std::find_if(faults.begin(), faults.end(), [](const auto& found) { return found.has_value(); });
  return fault == faults.end() ? std::nullopt : *fault;
}

void print_time(std::ostream& out, std::string_view step, double ms, std::string_view note = "") {
  out << fmt::format("{:<10}{:>10.3f} ms{}\n", step, ms, note);
}

bool render(const Draw& draw, const Arguments& arguments, Context& context, std::ostream& out) {
  const Scene& scene = find_scene(arguments.text("scene"));
  const Plan plan{.extent = parse_extent(arguments.text("--size")),
                  .method = parse_method(arguments.text("--algorithm")),
                  .tile_jobs = read_tile_jobs(arguments)};
  const std::uint64_t seed = arguments.whole("--seed", 0, std::numeric_limits<std::uint64_t>::max());
  const std::string& path = arguments.text("--output");
  const ImageFormat format = format_of(path);
  OutputFile file(path);

  const std::vector<Circle> circles = scene.make(seed, 1);
  const Drawing drawing = draw(circles, plan, context);
  out << fmt::format("{}: {} circles, {}x{}, {} on {}\n", scene.name, circles.size(), plan.extent.width,
                     plan.extent.height, arguments.text("--algorithm"), context.gpu != nullptr ? "cuda" : "cpu");
  print_time(out, "clear", drawing.clear_ms.value_or(0), drawing.clear_ms ? "" : " (part of render)");
  print_time(out, "render", drawing.render_ms);
  if (drawing.read_back_ms) print_time(out, "read-back", *drawing.read_back_ms);

  if (arguments.has("--check")) {
    if (const auto fault = check_against_cpuref(circles, drawing.image, context.tasks)) {
      out << "check     FAILED, so no file is written: " << *fault << '\n';
      return false;
    }
    out << "check     OK: every pixel is within 1e-4 of cpuref\n";
  }

  const auto write = [&](std::size_t) {
    write_image(drawing.image, format, file);
    file.commit();
  };
  print_time(out, "file", wall_ms([&] { context.tasks.run(1, write, {.name = "write image"}); }));
  return true;
}

}  // namespace

Command::Run render_with(Draw draw) {
  return [draw = std::move(draw)](const Arguments& arguments, Context& context, std::ostream& out) {
    return render(draw, arguments, context, out);
  };
}

Command render_command() {
  return {.name = "render",
          .summary = "Draw a scene of translucent circles into an image file",
          .example = "weft render rand10k -s 1920x1080 --check -o circles.png",
          .options = {{.names = "scene", .help = "One of " + scene_names(), .is_required = true},
                      {.names = "-s,--size", .help = "The image's side, or WIDTHxHEIGHT", .default_value = "1024"},
                      {.names = "--algorithm", .help = "tiled, per-pixel or cpuref", .default_value = "tiled"},
                      {.names = "--seed", .help = "The seed of a random scene", .default_value = "1"},
                      tile_jobs_option(),
                      {.names = "--check", .help = "Compare every pixel with cpuref's", .is_flag = true},
                      {.names = "-o,--output", .help = "The image file, .ppm or .png", .is_required = true}},
          .prefers_cpu = [](const Arguments& arguments) { return arguments.text("--algorithm") == "cpuref"; },
          .cpu = render_with(draw_on_cpu)};
}

}  // namespace weft::workloads::render
