#pragma once

#include "platform/spinning.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <string>

namespace weft::detail {

/// The longest run of launches, one after another, that leads up to some point. It takes the same room however long it
/// is: it keeps the few labels with the most time, each with no more than its true time.
struct CriticalPath {
  struct Share {
    std::shared_ptr<const std::string> label;
    Nanoseconds time{};
  };

  void add(const std::shared_ptr<const std::string>& label, Nanoseconds time) {
    length += time;
    ++launches;
    auto* share = std::ranges::find_if(shares, [&](const Share& one) { return one.label && *one.label == *label; });
    if (share != shares.end()) {
      share->time += time;
    } else if (time >= shares.back().time) {
      shares.back() = {label, time};
    }
    std::ranges::sort(shares, std::greater(), &Share::time);
  }

  void take_if_longer(const CriticalPath& other) {
    if (other.length > length) *this = other;
  }

  Nanoseconds length{};
  std::size_t launches = 0;
  std::array<Share, 5> shares{};  ///< The largest first.
};

}  // namespace weft::detail
