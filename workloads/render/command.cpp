#include "render/command.hpp"

#include "interface/errors.hpp"
#include "interface/size_text.hpp"
#include "render/cpu_frame.hpp"
#include "render/image_file.hpp"
#include "render/scene_file.hpp"

#include <fmt/core.h>

#include <limits>
#include <tuple>
#include <utility>

namespace weft::workloads::render {
namespace {

Slot cpu_slot(const Scenery& scenery, const Plan& plan, Context& context) {
  TaskSystem& tasks = context.tasks;
  CpuFrame frame(scenery, plan);
  Slot slot{.steps = {}, .image = &frame.image()};
  // Even where drawing does not need it, the first clearing maps the image's pages, which is no part of rendering.
  slot.steps[Step::clear] = [frame, &tasks, is_new = true](std::uint32_t, const Launch& after) mutable {
    return std::exchange(is_new, false) || frame.needs_clear() ? frame.clear(tasks, after) : after;
  };
  if (!scenery.drifts.empty()) {
    slot.steps[Step::advance] = [frame, &tasks](std::uint32_t number, const Launch& after) {
      return frame.advance(tasks, number, after);
    };
  }
  slot.steps[Step::render] = [frame, &tasks](std::uint32_t, const Launch& after) { return frame.draw(tasks, after); };
  return slot;
}

/// Reads "A:B", which leaves out B.
std::pair<std::uint32_t, std::uint32_t> parse_frames(std::string_view text) {
  constexpr std::uint32_t most = std::numeric_limits<std::uint32_t>::max();
  const std::string refusal =
      fmt::format("--frames must be A:B, for the frames A to B - 1, with 0 <= A < B <= {}, not '{}'", most, text);
  const auto number = [&](std::string_view part) {
    try {
      return parse_size(part, "--frames");
    } catch (const InputError&) {
      throw InputError(refusal);
    }
  };
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) throw InputError(refusal);
  const std::uint64_t first = number(text.substr(0, colon));
  const std::uint64_t end = number(text.substr(colon + 1));
  if (first >= end || end > most) throw InputError(refusal);
  return {static_cast<std::uint32_t>(first), static_cast<std::uint32_t>(end)};
}

Scenery read_scenery(const Arguments& arguments) {
  if (arguments.has("scene") == arguments.has("--scene-file")) {
    throw InputError("give either a scene (" + scene_names() + ") or --scene-file");
  }
  if (arguments.has("--scene-file")) return {circles_from(read_table(arguments.text("--scene-file")))};
  const std::uint64_t seed = arguments.whole("--seed", 0, std::numeric_limits<std::uint64_t>::max());
  return find_scene(arguments.text("scene")).make(seed, 1);
}

Animation read_animation(const Arguments& arguments) {
  Animation animation;
  animation.plan = {.extent = parse_extent(arguments.text("--size")),
                    .method = parse_method(arguments.text("--algorithm")),
                    .tile_jobs = read_tile_jobs(arguments)};
  animation.is_checked = arguments.has("--check");

  const std::string& path = arguments.text("--output");
  std::ignore = format_of(path);
  animation.path_of = [path](std::uint32_t) { return path; };
  if (arguments.has("--frames")) {
    std::tie(animation.first_frame, animation.end_frame) = parse_frames(arguments.text("--frames"));
    animation.path_of = [path, dot = path.rfind('.')](std::uint32_t frame) {
      return fmt::format("{}_{:04}{}", path.substr(0, dot), frame, path.substr(dot));
    };
  }
  animation.scenery = read_scenery(arguments);
  return animation;
}

void print_times(const Animation& animation, const Outcome& outcome, std::ostream& out) {
  const auto print = [&](std::string_view name, Step step, std::string_view why_none = "") {
    const std::optional<double> ms = outcome.mean_ms[step];
    if (ms || !why_none.empty()) out << fmt::format("{:<10}{:>10.3f} ms{}\n", name, ms.value_or(0), ms ? "" : why_none);
  };
  print("clear", Step::clear, " (part of render)");
  print("advance", Step::advance, " (nothing moves)");
  print("render", Step::render);
  print("read-back", Step::read_back);
  print("file", Step::file);
  if (const std::uint32_t frames = animation.end_frame - animation.first_frame; frames > 1) {
    out << fmt::format("{:<10}{:>10.3f} ms a frame, with {} in flight: {} to {}\n", "overall",
                       outcome.total_ms / frames, outcome.slots, animation.path_of(animation.first_frame),
                       animation.path_of(animation.end_frame - 1));
  }
}

bool render(const MakeSlot& make_slot, const Arguments& arguments, Context& context, std::ostream& out) {
  const Animation animation = read_animation(arguments);
  const Outcome outcome = play(animation, make_slot, context);
  out << fmt::format("{}: {} circles, {}x{}, {} on {}\n",
                     arguments.text(arguments.has("scene") ? "scene" : "--scene-file"),
                     animation.scenery.circles.size(), animation.plan.extent.width, animation.plan.extent.height,
                     arguments.text("--algorithm"), context.gpu != nullptr ? "cuda" : "cpu");
  if (outcome.fault) {
    out << "check     FAILED, so " << *outcome.fault << '\n';
    return false;
  }
  print_times(animation, outcome, out);
  if (animation.is_checked) out << "check     OK: every pixel is within 1e-4 of cpuref\n";
  return true;
}

}  // namespace

Command::Run render_with(MakeSlot make_slot) {
  return [make_slot = std::move(make_slot)](const Arguments& arguments, Context& context, std::ostream& out) {
    return render(make_slot, arguments, context, out);
  };
}

Command render_command() {
  return {.name = "render",
          .summary = "Draw a scene of translucent circles into image files",
          .example =
              "weft render rand10k -s 1920x1080 --check -o circles.png\n"
              "  weft render snow --frames 0:100 -o snow.png",
          .options = {{.names = "scene", .help = "One of " + scene_names()},
                      {.names = "--scene-file", .help = "In place of a scene: a table of x y radius r g b [alpha]"},
                      {.names = "-s,--size", .help = "The image's side, or WIDTHxHEIGHT", .default_value = "1024"},
                      {.names = "--frames", .help = "A:B draws the frames A to B - 1, into numbered files"},
                      {.names = "--algorithm", .help = "tiled, per-pixel or cpuref", .default_value = "tiled"},
                      {.names = "--seed", .help = "The seed of a random scene", .default_value = "1"},
                      tile_jobs_option(),
                      {.names = "--check", .help = "Compare every pixel with cpuref's", .is_flag = true},
                      {.names = "-o,--output", .help = "The image file, .ppm or .png", .is_required = true}},
          .prefers_cpu = [](const Arguments& arguments) { return arguments.text("--algorithm") == "cpuref"; },
          .cpu = render_with(cpu_slot)};
}

}  // namespace weft::workloads::render
