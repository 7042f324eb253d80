#pragma once

#include "execution/help.hpp"
#include "schedulers/work_stealing.hpp"

#include <vector>

namespace weft::detail {

/// A pool whose sleepers are vacancies: where a worker would park, its thread leaves. Any thread may work in any of the
/// workers' lanes, which are its homes.
class OnDemand : public WorkStealing, private ThreadSource {
 public:
  void start() override;
  [[nodiscard]] bool has_idle_thread(Lane& lane) noexcept override;

 protected:
  OnDemand(Core& its_core, std::size_t slices);

  /// Has a thread `serve` for each vacancy, or else calls `note_refusal`.
  virtual void call_threads(std::size_t vacancies) noexcept = 0;

  /// Takes the first free one from `wanted` on. There is one for each vacancy that is being filled.
  [[nodiscard]] std::size_t take_home(std::size_t wanted) noexcept;
  void give_back_home(std::size_t home) noexcept { homes_[home].lock.unlock(); }
  [[nodiscard]] Lane& lane_of(std::size_t home) noexcept { return *homes_[home].lane; }

  /// Works for `goal`, and then gives back the home and the vacancy. The next thread may come before this returns.
  void serve(std::size_t home, Goal& goal, bool is_searching) noexcept;
  /// Gives back vacancies for which no thread will come.
  void note_refusal(std::size_t vacancies, const char* cause) noexcept;

 private:
  struct alignas(line_pair) Home {
    SpinLock lock;
    Lane* lane = nullptr;
  };

  void fill(std::size_t vacancies) noexcept final;

  std::vector<Home> homes_;
  std::atomic<bool> is_refused_{false};  ///< Until the next call.
  std::atomic<bool> has_warned_{false};
};

}  // namespace weft::detail
