#include "render/bench/command.hpp"

#include "files/paths.hpp"
#include "interface/errors.hpp"
#include "interface/size_text.hpp"
#include "render/bench/cpu_frame.hpp"
#include "render/bench/image_file.hpp"
#include "render/bench/live.hpp"
#include "render/bench/scene_file.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <limits>
#include <set>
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

std::string frame_path(const std::string& path, std::uint64_t frame) {
  const std::size_t dot = std::min(path.rfind('.'), path.size());
  return fmt::format("{}_{:04}{}", path.substr(0, dot), frame, path.substr(dot));
}

/// There may be billions of frames. Only one whose file exists, or is named by another flag, can have a second use.
void list_files(const Arguments& arguments, FileUses& uses) {
  if (!arguments.has("--frames") || !arguments.has("--output"))
    return inputs_and_output({"--scene-file"})(arguments, uses);
  add_file(uses, arguments, "--scene-file", Access::read);
  const std::string& path = arguments.text("--output");
  std::set<std::uint64_t> frames;
  const auto note_number = [&](const std::string& name) {
    frames.insert(std::strtoull(name.c_str() + (name.rfind('_') + 1), nullptr, 10));
  };
  for (const FileUse& use : uses) note_number(follow_links(use.path).filename());
  std::error_code unlisted;
  for (const auto& entry : std::filesystem::directory_iterator(folder_of(path), unlisted)) {
    note_number(entry.path().filename());
    note_number(follow_links(entry.path()).filename());
  }
  const auto [first, end] = parse_frames(arguments.text("--frames"));
  for (const std::uint64_t frame : frames) {
    if (frame >= first && frame < end) uses.push_back({"--output", frame_path(path, frame), Access::result});
  }
}

Scenery read_scenery(const Arguments& arguments) {
  if (arguments.has("scene") == arguments.has("--scene-file")) {
    throw InputError("give either a scene (" + scene_names() + ") or --scene-file");
  }
  const std::uint64_t seed = arguments.whole("--seed", 0, std::numeric_limits<std::uint64_t>::max());
  if (arguments.has("--scene-file")) return {circles_from(read_table(arguments.text("--scene-file")))};
  return find_scene(arguments.text("scene")).make(seed, 1);
}

Animation read_animation(const Arguments& arguments) {
  Animation animation;
  animation.plan = {.extent = parse_extent(arguments.text("--size")),
                    .method = parse_method(arguments.text("--algorithm")),
                    .tile_jobs = read_tile_jobs(arguments)};
  animation.is_checked = arguments.has("--check");

  const bool is_live = arguments.has("--window");
  if (is_live == arguments.has("--output"))
    throw InputError(is_live ? "--window writes no file, so leave out --output"
                             : "--output is required, unless there is a --window");
  if (is_live && animation.is_checked) throw InputError("--check is for files, so leave out --window");
  if (is_live) {
    animation.end_frame = std::numeric_limits<std::uint32_t>::max();
  } else {
    std::ignore = format_of(arguments.text("--output"));
    animation.path_of = [path = arguments.text("--output"), is_numbered = arguments.has("--frames")](
                            std::uint32_t frame) { return is_numbered ? frame_path(path, frame) : path; };
  }
  if (arguments.has("--frames"))
    std::tie(animation.first_frame, animation.end_frame) = parse_frames(arguments.text("--frames"));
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
  const std::string& name = arguments.text(arguments.has("scene") ? "scene" : "--scene-file");
  if (arguments.has("--window")) {
    show_live(name, animation, make_slot, context);
    return true;
  }
  const Outcome outcome = play(animation, make_slot, context);
  out << fmt::format("{}: {} circles, {}x{}, {} on {}\n", name, animation.scenery.circles.size(),
                     animation.plan.extent.width, animation.plan.extent.height, arguments.text("--algorithm"),
                     context.gpu != nullptr ? "cuda" : "cpu");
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
  return {
      .name = "render",
      .summary = "Draw a scene of translucent circles into image files or a window",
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
                  {.names = "--window", .help = "Show the frames live; space pauses and Escape quits", .is_flag = true},
                  {.names = "-o,--output", .help = "The image file, .ppm or .png"}},
      .files = list_files,
      .prefers_cpu = [](const Arguments& arguments) { return arguments.text("--algorithm") == "cpuref"; },
      .cpu = render_with(cpu_slot)};
}

}  // namespace weft::workloads::render
