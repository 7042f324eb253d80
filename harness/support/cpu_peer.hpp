#pragma once

#include <weft/options.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

namespace weft::workloads {

/// What a variant's CPU rows stand beside: a plain loop for `serial`, a fork-join of `std::thread`s for `spawn`, and
/// oneTBB for the pools. Copies share one oneTBB arena.
class CpuPeer {
 public:
  CpuPeer(Variant variant, std::size_t threads);

  /// Such as "oneTBB 2021.8".
  [[nodiscard]] std::string name() const;
  /// Of a baseline, whose `code`, such as "naive loop", the peer merely shares out.
  [[nodiscard]] std::string running(const std::string& code) const;
  /// Of an algorithm that oneTBB has itself, and the others by hand.
  [[nodiscard]] std::string with(const std::string& algorithm) const {
    return is_tbb() ? name() + " " + algorithm : name();
  }
  [[nodiscard]] bool is_serial() const noexcept { return variant_ == Variant::serial; }
  [[nodiscard]] std::size_t threads() const noexcept { return is_serial() ? 1 : threads_; }
  [[nodiscard]] bool is_tbb() const noexcept { return arena_ != nullptr; }

  /// Calls `body(begin, end)` on ranges that cover [0, count) once, and returns when all have.
  void for_ranges(std::size_t count, const std::function<void(std::size_t, std::size_t)>& body) const;
  /// Calls `work` so that the oneTBB algorithms in it use this peer's thread count. Needs `is_tbb()`.
  void in_arena(const std::function<void()>& work) const;

 private:
  struct Arena;

  Variant variant_;
  std::size_t threads_;
  std::shared_ptr<Arena> arena_;
};

}  // namespace weft::workloads
