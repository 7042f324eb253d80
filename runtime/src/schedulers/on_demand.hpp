#pragma once

#include "execution/help.hpp"
#include "schedulers/work_stealing.hpp"

#include <deque>

namespace weft::detail {

/// A pool whose sleepers have no thread: to wake one is to get a thread for its place, and where a worker would park,
/// that thread leaves.
class OnDemand : public WorkStealing {
 public:
  void start() override;
  [[nodiscard]] bool has_idle_thread(Lane& lane) noexcept override;

 protected:
  class Place : public Sleeper {
   public:
    Place(OnDemand& scheduler, Lane& its_lane) noexcept;

    void wake() noexcept override;
    /// For the thread that came, once it has left its lane. The next may come before this returns.
    void vacate() noexcept;

    Lane& lane;

   private:
    OnDemand& scheduler_;
  };

  using WorkStealing::WorkStealing;

  /// Has a thread `serve` in a worker's lane and then vacate `place`, or throws.
  virtual void call_thread(Place& place) = 0;
  /// The thread counts as a searcher.
  static void serve(Lane& lane, Goal& goal) noexcept;
  [[nodiscard]] Lane& lane_of(std::size_t place) noexcept { return places_[place].lane; }

 private:
  std::deque<Place> places_;
  alignas(line_pair) std::atomic<bool> is_refused_{false};
  std::atomic<bool> has_warned_{false};
};

}  // namespace weft::detail
