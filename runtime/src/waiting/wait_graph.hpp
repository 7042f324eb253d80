#pragma once

// Proves deadlocks. A thread that sleeps inside a task holds the launches on its stack until its wait returns, and its
// wait returns only when all that it watches has ended. A cycle of such sleepers can never break, since not even a
// cancelled launch ends before its predecessors and started tasks. The last thread to join the cycle finds it.

#include "graph/node.hpp"

#include <mutex>
#include <string>
#include <vector>

namespace weft::detail {

class Frame;
struct Lane;
class Log;

class WaitGraph {
 public:
  /// Lists the calling thread as asleep until `target` ends. A wait outside any task holds nothing and is not listed.
  class Blocked {
   public:
    /// `watcher` is null for the caller of a blocking run, which cannot give up while others use its closure.
    Blocked(WaitGraph& graph, Lane& lane, Node& target, const Watcher* watcher);
    Blocked(const Blocked&) = delete;
    Blocked& operator=(const Blocked&) = delete;
    ~Blocked();

    /// Throws `Deadlock` if this is the wait that must break a cycle. Its thread has been unparked then.
    void throw_if_chosen();

   private:
    friend class WaitGraph;

    WaitGraph& graph_;
    Parker& parker_;
    const Frame* frames_;
    Node& target_;
    const Watcher* watcher_;
    std::string cycle_;  ///< Under the mutex.
  };

  explicit WaitGraph(const Log& log) : log_(log) {}

 private:
  /// A sleeper's need for a launch that another (or it itself) holds.
  struct Step {
    Blocked* holder;
    const Frame* held;
    const Watch* watch;  ///< Null when the held launch is the waiter's blocking run.
  };

  void break_cycle_through(Blocked& start);
  [[nodiscard]] bool find_path(const Blocked& from, const Blocked& goal, std::vector<const Blocked*>& visited,
                               std::vector<Step>& path) const;
  [[nodiscard]] static std::string describe_cycle(const std::vector<Step>& path);

  const Log& log_;
  std::mutex mutex_;
  std::vector<Blocked*> blocked_;
};

}  // namespace weft::detail
