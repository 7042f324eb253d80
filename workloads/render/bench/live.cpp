#include "render/bench/live.hpp"

#include "render/bench/window.hpp"
#include "support/launch_and_sync.hpp"

#include <fmt/format.h>

#include <chrono>
#include <thread>

namespace weft::workloads::render {
namespace {

using Moment = std::chrono::steady_clock::time_point;

/// The scenes' speeds are made for 60 frames a second.
constexpr std::chrono::microseconds frame_time{16'667};
constexpr std::chrono::milliseconds rate_period{500};

Launch launch_frame(const Slot& slot, std::uint32_t frame) {
  Launch last;
  for (const auto& step : slot.steps.values) {
    if (step) last = step(frame, last);
  }
  return last;
}

void show_frames(const std::string& name, const Animation& animation, std::span<const Slot, 2> slots, Window& window,
                 TaskSystem& tasks) {
  const auto frame_at = [&](std::uint64_t count) {
    return animation.first_frame + static_cast<std::uint32_t>(count % (animation.end_frame - animation.first_frame));
  };
  Launch drawn = launch_frame(slots[0], frame_at(0));
  Moment due = Moment::clock::now();
  std::pair<Moment, std::uint64_t> rated{due, 0};
  for (std::uint64_t shown = 0;; ++shown) {
    tasks.wait(drawn);
    drawn = launch_frame(slots[(shown + 1) % 2], frame_at(shown + 1));
    std::this_thread::sleep_until(due);
    due = std::max(due + frame_time, Moment::clock::now());
    window.show(*slots[shown % 2].image);
    if (const std::chrono::duration<double> time = Moment::clock::now() - rated.first; time >= rate_period) {
      window.set_title(
          fmt::format("{}: {:.0f} frames a second", name, static_cast<double>(shown - rated.second) / time.count()));
      rated = {Moment::clock::now(), shown};
    }
    Window::Request request = window.next_request(false);
    if (request == Window::Request::pause) {
      window.set_title(fmt::format("{}: paused at frame {}", name, frame_at(shown)));
      request = window.next_request(true);
      rated = {Moment::clock::now(), shown};
    }
    if (request == Window::Request::quit) return;
  }
}

}  // namespace

void show_live(const std::string& name, const Animation& animation, const MakeSlot& make_slot, Context& context) {
  const std::array slots{make_slot(animation.scenery, animation.plan, context),
                         make_slot(animation.scenery, animation.plan, context)};
  const std::unique_ptr<Window> window = open_window(name, animation.plan.extent);
  launch_and_sync(context.tasks, [&] { show_frames(name, animation, slots, *window, context.tasks); });
}

}  // namespace weft::workloads::render
