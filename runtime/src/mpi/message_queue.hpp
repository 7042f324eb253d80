#pragma once

// MPI's messages as part of the graph.
//
//   in its channel --(it is ready, and first)--> to post --(posted)--> in flight --(its request completes)--> ended
//
// A message is one node with no tasks. When its predecessors have ended it is *ready*, and takes a hold on its node.
// One that is stopped leaves its channel at once, so that it keeps no later one back.
//
// MPI moves only while it is called. One thread at a time is the *driver*, which posts and tests; nobody waits for that
// role. A thread that makes a message ready tries for it, and so does one that spins for lack of work, so a quick
// answer crosses no thread. The queue's own thread is there for when they do not, and for what may take long:
// callbacks, and large messages, which MPI copies inside any call. It naps between its tries, longer the longer nothing
// happens. Whoever brings news sets `has_news_` and then reads `is_dozing_`, and the thread does the reverse before a
// long nap, so news never waits for more than a short one.

#include "execution/core.hpp"
#include "mpi/message.hpp"

#include <atomic>
#include <list>
#include <map>
#include <vector>

namespace weft::detail {

class MessageQueue final : public Service, public Poller {
 public:
  explicit MessageQueue(Core& core);

  /// A user's call. `callback` is empty for a send or a receive.
  [[nodiscard]] Launch launch(const Envelope& envelope, Closure callback, const LaunchOptions& options,
                              std::source_location where);
  /// Cancels the messages of one Communicator.
  void cancel_all_of(std::uint64_t owner) noexcept;

  /// See Transfer.
  [[nodiscard]] bool start(Message& message, Node& node) noexcept;
  /// Some message has been stopped.
  void notice_stop() noexcept;

  [[nodiscard]] Core& core() const noexcept { return core_; }

  [[nodiscard]] bool poll_when_idle(Lane& lane) noexcept override;
  [[nodiscard]] bool is_idle() noexcept override { return under_way_.load() == 0; }
  void stop() noexcept override;

 private:
  using Messages = std::list<Message*>;
  using Channels = std::map<Channel, Messages>;

  [[nodiscard]] Launch add(Lane& lane, const Envelope& envelope, Blueprint blueprint);
  void leave_channel(Message& message) noexcept;
  /// These two are called under the lock.
  void advance(Channels::iterator channel) noexcept;
  void give_turn(Messages& channel, Message& message) noexcept;
  void drop_stopped() noexcept;
  void announce(bool needs_thread) noexcept;
  void log_skip(const Message& message) noexcept;

  // For the driver. `drive` gives the role up, and like `post_ready` says whether anything happened.
  [[nodiscard]] bool drive(Lane& lane, bool is_own_thread) noexcept;
  bool post_ready(bool is_own_thread) noexcept;
  [[nodiscard]] bool make_room(Message& message) noexcept;
  void recall_stopped() noexcept;
  void test_in_flight() noexcept;
  void retire(std::size_t index, const MPI_Status& status, int code) noexcept;

  // On the queue's own thread.
  void serve() noexcept;
  void nap(Nanoseconds quiet, Nanoseconds least) noexcept;

  Core& core_;

  SpinLock lock_;  ///< Guards the next two. Its holder never calls MPI.
  Channels channels_;
  Messages to_post_;
  std::atomic<bool> has_posts_{false};     ///< Written under the lock.
  std::atomic<std::size_t> under_way_{0};  ///< Messages that have had their turn, and have not ended.

  alignas(line_pair) SpinLock driver_;  ///< Guards the lists below.
  Messages finished_;
  std::vector<Message*> in_flight_;  ///< In step with the next.
  std::vector<MPI_Request> requests_;
  std::vector<int> completed_;  ///< Room for MPI's answers, like the next.
  std::vector<MPI_Status> statuses_;
  Messages posted_;                    ///< Keeps the entries of those in flight, so that finishing needs no memory.
  std::atomic<std::size_t> heavy_{0};  ///< Large messages in flight. The driver writes it, and the next.
  std::atomic<std::size_t> in_pieces_{0};
  std::atomic<bool> was_helped_{false};  ///< Another thread has polled since the queue's own last looked.

  alignas(line_pair) std::atomic<bool> has_news_{false};
  std::atomic<bool> has_stops_{false};
  std::atomic<bool> is_dozing_{false};
  std::atomic<bool> is_stopping_{false};
  Parker parker_;
  Thread thread_;  ///< Last, since it uses the rest.
};

}  // namespace weft::detail
