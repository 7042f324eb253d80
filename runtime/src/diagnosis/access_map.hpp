#pragma once

#include "diagnosis/happens_before.hpp"

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace weft::detail {

/// For each stretch of memory, the launch that last wrote it and those that have read it since.
class AccessMap {
 public:
  /// An earlier access that must come before the new one.
  struct Conflict {
    Moment other;
    bool other_writes;
    bool writes;
    std::uintptr_t address;
    std::size_t size;
  };

  void access(std::span<const std::byte> memory, bool writes, Moment by, std::vector<Conflict>& conflicts) {
    const auto [begin, end] = cut_out(memory);
    for (std::uintptr_t at = begin; at < end;) {
      auto stretch = stretches_.lower_bound(at);
      if (stretch == stretches_.end() || stretch->first != at) {
        const std::uintptr_t gap_end = stretch == stretches_.end() ? end : std::min(end, stretch->first);
        stretch = stretches_.emplace_hint(stretch, at, Stretch{gap_end});
      }
      Stretch& used = stretch->second;
      const auto note = [&](Moment other, bool other_writes) {
        if (other != no_moment && other != by) conflicts.push_back({other, other_writes, writes, at, used.end - at});
      };
      note(used.writer, true);
      if (writes) {
        for (const Moment reader : used.readers) note(reader, false);
      } else {
        used.readers.push_back(by);
      }
      at = used.end;
    }
    if (!writes || begin == end) return;
    forget(memory);
    stretches_.emplace(begin, Stretch{end, by});
  }

  void forget(std::span<const std::byte> memory) {
    const auto [begin, end] = cut_out(memory);
    stretches_.erase(stretches_.lower_bound(begin), stretches_.lower_bound(end));
  }
  void clear() noexcept { stretches_.clear(); }

 private:
  struct Stretch {
    std::uintptr_t end;
    Moment writer = no_moment;
    std::vector<Moment> readers{};
  };

  /// Splits the stretches that cross either end of `memory`, and returns those ends.
  std::pair<std::uintptr_t, std::uintptr_t> cut_out(std::span<const std::byte> memory) {
    const auto begin = reinterpret_cast<std::uintptr_t>(memory.data());
    for (const std::uintptr_t at : {begin, begin + memory.size()}) {
      const auto next = stretches_.lower_bound(at);
      if (next == stretches_.begin() || std::prev(next)->second.end <= at) continue;
      Stretch& crossing = std::prev(next)->second;
      stretches_.emplace_hint(next, at, crossing);
      crossing.end = at;
    }
    return {begin, begin + memory.size()};
  }

  std::map<std::uintptr_t, Stretch> stretches_;  ///< By first address. They never overlap.
};

}  // namespace weft::detail
