#include "render/bench/animation.hpp"

#include "render/bench/image_file.hpp"
#include "support/free_memory.hpp"
#include "support/launch_and_sync.hpp"
#include "support/progress_bar.hpp"
#include "support/timing.hpp"

#include <algorithm>
#include <chrono>
#include <deque>
#include <span>
#include <vector>

namespace weft::workloads::render {
namespace {

using Clock = std::chrono::steady_clock;

/// Encoding takes longest and is one task, so each thread gets a frame, as far as memory allows.
std::size_t slot_count(const Animation& animation, std::size_t threads) {
  const std::size_t budget = std::min(free_memory() / 4, std::size_t{2} << 30);
  // The circles, their drifts and their bins.
  const std::size_t bytes = animation.plan.extent.floats() * sizeof(float) + animation.scenery.circles.size() * 128;
  const std::size_t frames = animation.end_frame - animation.first_frame;
  return std::min({frames, std::max<std::size_t>(threads, 2), std::max<std::size_t>(budget / bytes, 1)});
}

/// Takes one frame after another through a slot.
class Track {
 public:
  Track(const Animation& animation, Slot slot, TaskSystem& tasks)
      : animation_(animation), slot_(std::move(slot)), tasks_(tasks) {
    if (animation.is_checked) {
      slot_.steps[Step::check] = [this](std::uint32_t frame, const Launch& after) { return check(frame, after); };
    }
    slot_.steps[Step::file] = [this](std::uint32_t, const Launch& after) { return write(after); };
  }
  Track(const Track&) = delete;
  Track& operator=(const Track&) = delete;

  /// The frame before must be finished.
  void start(std::uint32_t frame) {
    path_ = animation_.path_of(frame);
    file_.emplace(path_);
    Launch last = tasks_.launch(1, [this](std::size_t) { lap_start_ = Clock::now(); }, {.name = "start frame"});
    for (std::size_t step = 0; step < sum_ms_.values.size(); ++step) {
      if (const auto& launch = slot_.steps.values[step]) last = add_lap(sum_ms_.values[step], launch(frame, last));
    }
    last_ = last;
  }

  /// Waits for the frame, and returns what the check found wrong with it.
  [[nodiscard]] std::optional<std::string> finish() {
    tasks_.wait(last_);
    const std::string* const found = fault();
    return found != nullptr ? std::optional(path_ + " is not written: " + *found) : std::nullopt;
  }

  [[nodiscard]] const ForEachStep<std::optional<double>>& sum_ms() const { return sum_ms_; }

 private:
  static constexpr int band_rows = 64;

  Launch add_lap(std::optional<double>& sum_ms, const Launch& step) {
    const auto lap = [this, &sum_ms](std::size_t) {
      const Clock::time_point now = Clock::now();
      sum_ms = sum_ms.value_or(0) + std::chrono::duration<double, std::milli>(now - lap_start_).count();
      lap_start_ = now;
    };
    return tasks_.launch(1, lap, {.name = "note time", .after = {step}, .priority = Priority::high});
  }

  /// Compares a band at a time, so that the largest image needs no second copy. It moves the flakes itself, and so
  /// checks a device's `advance` too.
  Launch check(std::uint32_t frame, const Launch& after) {
    const Scenery* scenery = &animation_.scenery;
    Launch ready = after;
    if (!scenery->drifts.empty()) {
      if (!moved_) moved_ = *scenery;
      scenery = &*moved_;
      ready = tasks_.launch(1, [this, frame](std::size_t) { moved_->place(0, moved_->drifts.size(), frame); },
                            {.name = "advance for the check", .after = {after}, .writes = {scenery->circles}});
    }
    const Extent extent = animation_.plan.extent;
    faults_.resize((extent.height + band_rows - 1) / band_rows);
    const auto check_band = [this, scenery, extent](std::size_t band) {
      const int first = static_cast<int>(band) * band_rows;
      const Range rows{first, std::min(first + band_rows, extent.height)};
      std::vector<float> expected(extent.floats_in(rows.size()));
      draw_cpuref(scenery->circles, extent, rows, expected);
      faults_[band] = first_difference(*slot_.image, rows, expected);
    };
    return tasks_.launch(faults_.size(), check_band,
                         {.name = "check image",
                          .after = {ready},
                          .reads = {scenery->circles, slot_.image->floats()},
                          .writes = {faults_}});
  }

  Launch write(const Launch& after) {
    const auto encode = [this](std::size_t) {
      if (fault() != nullptr) return;
      write_image(*slot_.image, format_of(path_), *file_);
      file_->commit();
    };
    return tasks_.launch(1, encode,
                         {.name = "write image", .after = {after}, .reads = {slot_.image->floats(), faults_}});
  }

  [[nodiscard]] const std::string* fault() const {
    const auto found = std::ranges::find_if(faults_, [](const auto& band) { return band.has_value(); });
    return found != faults_.end() ? &**found : nullptr;
  }

  const Animation& animation_;
  Slot slot_;
  TaskSystem& tasks_;
  Launch last_;
  std::string path_;
  std::optional<OutputFile> file_;
  std::optional<Scenery> moved_;
  std::vector<std::optional<std::string>> faults_;  ///< For each band.
  Clock::time_point lap_start_;
  ForEachStep<std::optional<double>> sum_ms_;
};

}  // namespace

Outcome play(const Animation& animation, const MakeSlot& make_slot, Context& context) {
  Outcome outcome;
  outcome.slots = slot_count(animation, context.tasks.threads());
  std::deque<Track> tracks;
  while (tracks.size() < outcome.slots) {
    tracks.emplace_back(animation, make_slot(animation.scenery, animation.plan, context), context.tasks);
  }

  const std::size_t frames = animation.end_frame - animation.first_frame;
  std::size_t started = 0;
  const auto start_and_finish_all = [&] {
    ProgressBar progress(context.terminal);
    for (std::size_t finished = 0; finished < (outcome.fault ? started : frames); ++finished) {
      for (; !outcome.fault && started < std::min(frames, finished + tracks.size()); ++started) {
        tracks[started % tracks.size()].start(static_cast<std::uint32_t>(animation.first_frame + started));
      }
      auto fault = tracks[finished % tracks.size()].finish();
      if (!outcome.fault) outcome.fault = std::move(fault);
      progress.show(static_cast<double>(finished + 1) / static_cast<double>(frames));
    }
  };
  outcome.total_ms = wall_ms([&] { launch_and_sync(context.tasks, start_and_finish_all); });

  for (const Track& track : tracks) {
    for (std::size_t step = 0; step < outcome.mean_ms.values.size(); ++step) {
      std::optional<double>& mean = outcome.mean_ms.values[step];
      if (const auto sum = track.sum_ms().values[step]) mean = mean.value_or(0) + *sum / static_cast<double>(started);
    }
  }
  return outcome;
}

}  // namespace weft::workloads::render
