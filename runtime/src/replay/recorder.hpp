#pragma once

#include "execution/launching.hpp"
#include "replay/step.hpp"

#include <vector>

namespace weft::detail {

/// While it exists, the launches of its thread become steps instead of nodes.
class Recorder : public LaunchSink {
 public:
  explicit Recorder(Lane& lane);
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() override;

  /// Returns a handle that stands for the step in later steps' `.after`, and nowhere else.
  [[nodiscard]] Launch add(const Blueprint& blueprint, Accelerator* gpu) override;
  [[nodiscard]] std::vector<Step> take_steps() noexcept { return std::move(steps_); }

 private:
  Lane& lane_;
  std::uint64_t id_;  ///< Stands where a Core's id would, so that every TaskSystem refuses the handles.
  std::vector<Step> steps_;
  Launch last_join_;  ///< Kept for Siblings, since no runtime owns a step's node.
};

}  // namespace weft::detail
