#pragma once

#include "device/device_api.hpp"
#include "platform/spinning.hpp"

#include <optional>
#include <utility>

namespace weft::detail {

/// Turns the times between a device's markers into the host's time, for the trace. Not thread-safe.
///
/// Asking the device for its time would mean waiting behind its work. So one marker is the anchor, with a guess of when
/// it passed, and two facts correct the guess: no marker passes before it is recorded, or after it is seen to have.
class DeviceClock {
 public:
  /// When two markers passed. The first was recorded at `recorded`, and both are known to have passed by now.
  /// This may take `begin` as its anchor, and leave another marker or null in its place.
  [[nodiscard]] std::optional<std::pair<Clock::time_point, Clock::time_point>> times(DeviceApi& api,
                                                                                     DeviceApi::Marker& begin,
                                                                                     DeviceApi::Marker end,
                                                                                     Clock::time_point recorded) {
    Nanoseconds since_anchor{};
    Nanoseconds length{};
    if (api.elapsed(begin, end, length) != DeviceApi::success) return std::nullopt;
    if (anchor_ != nullptr && api.elapsed(anchor_, begin, since_anchor) != DeviceApi::success) return std::nullopt;
    const Clock::time_point guess = anchor_ != nullptr ? anchor_time_ + since_anchor : recorded;
    const Clock::time_point start = std::max(std::min(guess, Clock::now() - length), recorded);
    anchor_time_ += start - guess;
    // CUDA gives an interval as a float, which is exact to 0.1 µs only for a second.
    if (anchor_ == nullptr || since_anchor > std::chrono::seconds(1)) {
      std::swap(anchor_, begin);
      anchor_time_ = start;
    }
    return std::pair(start, start + length);
  }

  [[nodiscard]] DeviceApi::Marker anchor() const noexcept { return anchor_; }

 private:
  DeviceApi::Marker anchor_ = nullptr;
  Clock::time_point anchor_time_{};
};

}  // namespace weft::detail
