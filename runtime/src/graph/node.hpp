#pragma once

// A launch inside the runtime, and the dependency protocol.
//
//   waiting --(pending reaches 0)--> ready --(a thread claims it)--> running --> done | failed | skipped | cancelled
//
// A node with nothing to run (a closure's destructor counts) goes from waiting straight to its end, and a new launch of
// tasks that waits for nothing begins as ready. The phase changes only under the node's lock. To spare that lock, a
// launch of tasks that is never offered to all, since the thread that ended its last predecessor has a thread for it,
// stays in `waiting` while it runs.
//
// Edges. A successor owns its edges and counts them in `pending`. It links each into its predecessor's list under the
// predecessor's lock, unless that has ended. A node ends under the same lock and takes the whole list with it. So each
// edge is counted down exactly once: by the predecessor if it was linked, else by the launcher. Whoever counts down to
// zero makes the successor ready, and the count's acquire-release chain hands it all its predecessors' writes.
//
// A launch that has timed out, or whose group is cancelled, does not wait for its predecessors. Its edge is *cut* under
// the predecessor's lock, and counted down by the cutter. It stays in the list, which has no links back, and owns a
// reference to its successor until the predecessor ends or a later cutter sweeps the list.
//
// Ownership. Handles own a reference each, and the runtime owns one until the node has ended. Queues, edges and watches
// own none: they hold a WeakNode. Node memory is never unmapped and an id is never reused, so a WeakNode can always be
// tried, and fails to lock once its launch has ended.

#include "platform/float_mode.hpp"
#include "platform/parker.hpp"
#include "platform/racy.hpp"
#include "platform/spinning.hpp"

#include <weft/detail/closure.hpp>
#include <weft/launch_options.hpp>

#include <array>
#include <atomic>
#include <cstdint>
#include <source_location>
#include <span>
#include <string>

namespace weft::detail {

class Accelerator;
class Turnstile;
struct Failure;
struct Group;

enum class Phase : std::uint8_t { free, waiting, ready, running, done, failed, skipped, cancelled };

[[nodiscard]] constexpr bool has_ended(Phase phase) noexcept { return phase >= Phase::done; }

enum class Kind : std::uint8_t {
  tasks,     ///< Made by `launch`.
  blocking,  ///< Stands for a `run` or `join`, only when an observer needs one. It has no handle, and its caller ends
             ///< it.
  event,
  fence,    ///< Orders its successors after its predecessors, and passes no failure on.
  ended,    ///< The same, and the failure counts as reported.
  join,     ///< Stands for many predecessors. A failure passes through it, but is not its group's.
  group,    ///< Has no edges, and ends when its members have.
  enqueue,  ///< The first half of a GPU launch: one task that calls the callback.
  device,   ///< The second half, which the handle names. It is held until the device has done the work.
  message,  ///< Has no tasks. Once its predecessors have ended, its Transfer holds it until the message has gone.
};

[[nodiscard]] constexpr bool owns_offload(Kind kind) noexcept { return kind >= Kind::device; }

/// A node's id, phase and lock in one word.
class State {
 public:
  constexpr State(std::uint64_t id, Phase phase) noexcept : bits_(id << 4 | static_cast<std::uint64_t>(phase) << 1) {}

  [[nodiscard]] constexpr std::uint64_t id() const noexcept { return bits_ >> 4; }
  [[nodiscard]] constexpr Phase phase() const noexcept { return static_cast<Phase>(bits_ >> 1 & 7); }
  [[nodiscard]] constexpr bool is_live() const noexcept { return phase() != Phase::free && !has_ended(phase()); }
  [[nodiscard]] constexpr bool is_locked() const noexcept { return (bits_ & 1) != 0; }
  [[nodiscard]] constexpr State locked() const noexcept {
    State result = *this;
    result.bits_ |= 1;
    return result;
  }

 private:
  std::uint64_t bits_;
};

struct WeakNode {
  Node* node = nullptr;
  std::uint64_t id = 0;

  bool operator==(const WeakNode&) const = default;
};

struct Edge {
  std::atomic<Node*> predecessor;  ///< Cleared by a cut, or by the predecessor before it gives up its reference.
  Node* successor;
  Edge* next;  ///< In the predecessor's list.
};

struct Watch;

/// What a device node knows of its GPU launch, or a message node of its message.
struct Offload {
  virtual ~Offload() = default;
  /// The node is being freed.
  virtual void recycle() noexcept = 0;
  /// Where the work is, for a report.
  [[nodiscard]] virtual std::string whereabouts() const = 0;

  /// It was stopped before its callback was called, and need not wait for its turn or a stream any more.
  virtual void note_stop() noexcept {}

  // These are of a GPU launch.
  Launch enqueue;
  bool is_past_stopping = false;  ///< Its callback has a stream. Under the enqueue node's lock.
  std::uint32_t depth = 0;  ///< Of the longest path to it, through the unended launches on its GPU when it was made.
  Accelerator* gpu = nullptr;
  Turnstile* turnstile = nullptr;  ///< That its enqueue node goes through, if any.
};

struct Transfer : Offload {
  /// The node's count has reached zero. True if this has given it a hold, which it does at most once.
  [[nodiscard]] virtual bool start(Node& node) noexcept = 0;
  /// The node is locked, and about to be stopped. True if the message is under way, so that the launch ends with
  /// `cause` only if the message is recalled.
  [[nodiscard]] virtual bool defer_stop(Failure& cause) noexcept = 0;
  [[nodiscard]] virtual bool can_be_recalled() const noexcept = 0;
};

/// Where a node's closure, edges and name are, and what else is fixed and takes one bit.
class Layout {
 public:
  static constexpr std::uint32_t max_edges = (1U << 28) - 1;
  static constexpr std::uint32_t has_timeout = 1U << 28;
  static constexpr std::uint32_t closure_in_tail = 1U << 29;  ///< Otherwise the tail begins with the closure's address.
  static constexpr std::uint32_t owns_edges = 1U << 30;       ///< They are from `allocate_edges`.
  static constexpr std::uint32_t owns_name = 1U << 31;

  /// Takes a flag or, once, the number of edges.
  void add(std::uint32_t bits) noexcept { bits_ |= bits; }
  [[nodiscard]] bool has(std::uint32_t flag) const noexcept { return (bits_ & flag) != 0; }
  [[nodiscard]] std::uint32_t edge_count() const noexcept { return bits_ & max_edges; }

 private:
  std::uint32_t bits_ = 0;
};

/// Of a node that has none, or none any more.
inline constexpr ClosureType no_closure{};

struct alignas(cache_line) Node {
  static constexpr std::size_t tail_size = 88;
  static constexpr std::size_t tail_alignment = 16;
  static constexpr std::size_t most_edges_in_tail = tail_size / sizeof(Edge);

  std::atomic<State> state{State(0, Phase::free)};
  std::atomic<std::uint32_t> references{0};
  std::atomic<std::uint32_t> pending{0};   ///< Linked edges and holds.
  std::atomic<Edge*> successors{nullptr};  ///< Written under the lock. A prefetch or a Train reads it without.
  Racy<Watch*> watches;                    ///< Written under the lock.
  std::atomic<std::uint64_t> owner{0};     ///< The id of its Core.
  Failure* failure = nullptr;              ///< Under the lock; fixed once ended.
  Racy<Group*> group;                      ///< Null for an event. Fixed before its last edge is linked.
  Kind kind : 4 = Kind::tasks;
  Priority priority : 2 = Priority::normal;
  FloatMode mode : float_mode_bits = 0;  ///< Of its launcher.
  std::uint8_t : 0;                      // Those are fixed, and read without the lock.
  Phase outcome : 3 = Phase::done;       ///< The phase it will end in. Under the lock, like the next five.
  bool is_counted : 1 = true;            ///< In its group. Otherwise a successor has taken over its count.
  bool is_unset : 1 = false;             ///< An event that nobody has set or failed.
  bool is_abandoned : 1 = false;         ///< An unset event that the TaskSystem's destructor is about to fail.
  bool is_unqueued : 1 = false;          ///< Ready, but there was no memory to queue it.
  bool has_cut_edges : 1 = false;        ///< So its edges last as long as it does.
  std::atomic<bool> stop{false};         ///< Set with `failure`; tasks read it between batches.
  Layout layout;

  // Fixed at launch, but for `unfinished`. The name and the edges are valid until the node has ended.
  std::size_t count = 0;
  const ClosureType* closure_type = &no_closure;
  const char* name = "";
  std::source_location where;
  /// As far as they fit: the closure, then the name, and at its end the edges or else their address.
  alignas(tail_alignment) std::array<std::byte, tail_size> tail;
  // Last, so that a small launch with one task and no edge leaves this cache line alone.
  union {
    std::size_t unfinished = 0;  ///< Of several tasks, while it runs. Used through `std::atomic_ref`.
    Offload* offload;            ///< Kind::device and Kind::message, which own it, and Kind::enqueue.
    Group* inner;                ///< Kind::group only, under the lock. Null once it has drained.
  };

  [[nodiscard]] Phase phase() const noexcept { return state.load(std::memory_order_acquire).phase(); }
  /// Only for a caller that keeps the node alive.
  [[nodiscard]] WeakNode weak() noexcept { return {this, state.load(std::memory_order_relaxed).id()}; }
  /// Whether ending the node runs code of the user's, which may wait, launch or block like any task.
  [[nodiscard]] bool has_destructor() const noexcept {
    return closure_type->destroy != nullptr && kind != Kind::enqueue;
  }
  [[nodiscard]] Transfer& transfer() const noexcept { return static_cast<Transfer&>(*offload); }
  [[nodiscard]] void* closure() noexcept {
    return layout.has(Layout::closure_in_tail) ? tail.data() : *std::launder(reinterpret_cast<void**>(tail.data()));
  }
  [[nodiscard]] std::span<Edge> edges() noexcept {
    const std::size_t number = layout.edge_count();
    std::byte* end = tail.data() + tail_size;
    if (number <= most_edges_in_tail && !layout.has(Layout::owns_edges)) [[likely]] {
      return {reinterpret_cast<Edge*>(end) - number, number};
    }
    return {*std::launder(reinterpret_cast<Edge**>(end) - 1), number};
  }
  [[nodiscard]] std::span<const Edge> edges() const noexcept { return const_cast<Node&>(*this).edges(); }
};

static_assert(sizeof(Node) == 3 * cache_line);

[[nodiscard]] inline bool is_pending(WeakNode weak) noexcept {
  const State state = weak.node->state.load(std::memory_order_acquire);
  return state.id() == weak.id && !has_ended(state.phase());
}

/// Holds a node's lock. It is false, and holds nothing, if the launch has ended. Taking it is sequentially consistent,
/// and so publishes a change of phase to a Latch's owner, who must look past a held lock. Its holder may take
/// one more lock: that of the node's group, or of a predecessor.
class NodeLock {
 public:
  [[gnu::always_inline]] explicit NodeLock(Node& node) noexcept
      : NodeLock(node, node.state.load(std::memory_order_acquire)) {}
  [[gnu::always_inline]] explicit NodeLock(WeakNode weak) noexcept
      : NodeLock(*weak.node, weak.node->state.load(std::memory_order_acquire), weak.id) {}
  NodeLock(const NodeLock&) = delete;
  NodeLock& operator=(const NodeLock&) = delete;
  [[gnu::always_inline]] ~NodeLock() {
    if (node_ != nullptr) [[likely]] {
      node_->state.store(state_, std::memory_order_release);
    }
    if (to_wake_ != nullptr) [[unlikely]] {
      to_wake_->wake();
    }
  }

  explicit operator bool() const noexcept { return node_ != nullptr; }
  [[nodiscard]] Phase phase() const noexcept { return state_.phase(); }
  /// Others see it when the lock is released.
  void set_phase(Phase phase) noexcept { state_ = State(state_.id(), phase); }

  /// Signals `latch` now and wakes it after the unlock, so that it does not wake into a held lock.
  void notify(Latch& latch) noexcept {
    if (!latch.signal()) return;
    if (Parker* earlier = std::exchange(to_wake_, &latch.parker)) earlier->wake();
  }

 private:
  [[gnu::always_inline]] NodeLock(Node& node, State seen) noexcept : NodeLock(node, seen, seen.id()) {}
  [[gnu::always_inline]] NodeLock(Node& node, State seen, std::uint64_t id) noexcept : state_(seen) {
    if (seen.id() != id || !seen.is_live()) return;
    if (seen.is_locked() || !node.state.compare_exchange_strong(seen, seen.locked())) [[unlikely]] {
      state_ = contend(node, id);
      if (state_.id() != id || !state_.is_live()) return;
    }
    node_ = &node;
  }

  /// Returns the state that it has locked, or one that shows the launch to have ended.
  [[nodiscard]] static State contend(Node& node, std::uint64_t id) noexcept;

  State state_;
  Node* node_ = nullptr;
  Parker* to_wake_ = nullptr;
};

/// For an edge of a locked node. Empty if the node no longer waits for it.
[[nodiscard]] inline WeakNode predecessor_of(const Edge& edge) noexcept {
  Node* predecessor = edge.predecessor.load(std::memory_order_acquire);
  if (predecessor == nullptr) return {};
  const std::uint64_t id = predecessor->state.load(std::memory_order_acquire).id();
  // Still linked, so the id is not that of a later launch in the same memory.
  return edge.predecessor.load(std::memory_order_acquire) != nullptr ? WeakNode{predecessor, id} : WeakNode{};
}

/// Calls `visit(WeakNode)` for each predecessor that a locked node still waits for.
template <class Visit>
void for_each_predecessor(const Node& node, Visit visit) {
  for (const Edge& edge : node.edges()) {
    if (const WeakNode predecessor = predecessor_of(edge); predecessor.node != nullptr) visit(predecessor);
  }
}

/// The phase of a node that the caller keeps alive, once nobody holds its lock.
[[nodiscard]] inline Phase settled_phase(const Node& node) noexcept {
  for (Backoff backoff;; backoff.pause()) {
    if (const State state = node.state.load(); !state.is_locked()) return state.phase();
  }
}

/// Frees the name and the edges, and gives up the runtime's reference, on the thread that has ended the node.
void release_ended(Node& node) noexcept;

/// `'name' (file:line)`. The node must not end meanwhile.
[[nodiscard]] std::string describe(const Node& node);
[[nodiscard]] std::string describe(std::string_view name, const std::source_location& where, Kind kind);
[[nodiscard]] std::string describe(std::string_view name, std::string_view file, std::uint32_t line, Kind kind);

/// The runtime's way into the public handles.
struct Handles {
  [[nodiscard]] static Node* node(const Launch& launch) noexcept { return launch.node_; }
  /// Takes over one reference.
  [[nodiscard]] static Launch adopt(Node& node) noexcept {
    Launch launch;
    launch.node_ = &node;
    return launch;
  }
  /// Changes a handle, and no count.
  static void point(Launch& launch, Node* node) noexcept { launch.node_ = node; }
  [[nodiscard]] static Launch share(Node& node) noexcept {
    retain(node);
    return adopt(node);
  }
  [[nodiscard]] static Event event(Launch launch, std::shared_ptr<Core> core) noexcept {
    Event event;
    static_cast<Launch&>(event) = std::move(launch);
    event.core_ = std::move(core);
    return event;
  }
  /// The launch of a braced list of one, or null.
  [[nodiscard]] static const Launch* only(const Dependencies& after) noexcept {
    return after.few_count_ == 1 ? after.few_.data() : nullptr;
  }
  [[nodiscard]] static std::size_t rows(const Region& region) noexcept { return region.rows_; }
  [[nodiscard]] static std::size_t stride(const Region& region) noexcept { return region.stride_; }
  template <class AnyGraph>
  [[nodiscard]] static auto& recording(AnyGraph& graph) noexcept {
    return graph.recording_;
  }
  template <class System>
  [[nodiscard]] static const std::shared_ptr<Core>& core(const System& tasks) noexcept {
    return tasks.core_;
  }
};

}  // namespace weft::detail
