#pragma once

// A thread's stack of frames: one for each task or `build` that it is in. It is also the thread's deque, from which
// others steal parts of loops, and what a stall report and a deadlock proof read. A join is a loop with a task for each
// part.
//
// A frame holds a chunk of one loop's indices, and `left` says how many of them nobody has claimed.
//
//   The owner   claims a batch from the front, by lowering `left` with a compare-and-swap.
//   A thief     swaps a `left` that is not zero for `locked`, takes indices off `end`, and stores what remains.
//   The owner   pops the frame only once it has seen `left` at zero.
//
// So each index goes to exactly one thread, and a thief that holds the lock has the frame, all frames under it and the
// loop to itself, however stale its first look was. It reads the fields that it relies on only then: frames are reused
// but never freed. tests/runtime/models/join.pml checks this.

#include "graph/group.hpp"
#include "graph/node.hpp"
#include "platform/racy.hpp"

#include <atomic>
#include <exception>
#include <memory>
#include <source_location>
#include <vector>

namespace weft::detail {

struct Builder;
class Deal;
struct Frame;
struct Lane;

/// What all chunks of a loop share. Each has a copy.
struct Loop {
  Racy<RunRange> run;
  Racy<void*> closure;
  Racy<std::size_t> count;
  Racy<Frame*> root;  ///< The frame of the `run` or `join` that waits for it. Null for a launch.
  Racy<Node*> node;   ///< Null for a `run` or `join`, unless it is observed.
  Racy<Deal*> deal;   ///< Null unless it was dealt out in slices.
  Racy<Priority> priority;
  Racy<std::uint8_t> fewest_batches;  ///< For each thread, however cheap the tasks.
  Racy<bool> is_known_short;          ///< See LoopHistory. A chunk that is stolen does not rely on it.
  Racy<FloatMode> mode;
  Racy<std::uint16_t> depth;  ///< One for a launch, and one more for each frame inside. It may wrap, as it is a hint.

  /// Assigning a temporary would store each field twice.
  [[gnu::always_inline]] void assign(RunRange tasks, void* body, std::size_t size, Frame* its_root, Node* its_node,
                                     Priority rank, FloatMode its_mode, int outer_depth = 0) noexcept {
    run = tasks;
    closure = body;
    count = size;
    root = its_root;
    node = its_node;
    deal = nullptr;
    is_known_short = false;
    priority = rank;
    mode = its_mode;
    depth = static_cast<std::uint16_t>(outer_depth + 1);
    fewest_batches = its_root != nullptr ? tuning::batches_if_short : tuning::fine_batches;
  }
};

/// On whose behalf tasks run, which decides who may help with them. A nested loop shares its caller's until stolen.
struct Origin {
  Racy<Node*> launch;  ///< The launch that all this is inside. Null inside an outermost `run` or `join`.
  Racy<Group*> group;
  Racy<const Frame*> taken_from;       ///< The root of the innermost loop that this thread came into by a theft.
  Racy<std::uint32_t> thefts;          ///< How many lead here.
  Racy<std::uint32_t> team_stride{1};  ///< See Deal.

  bool operator==(const Origin&) const = default;

  /// For tasks that are inside no other loop.
  void start(Node* its_launch, Group* its_group) noexcept {
    launch = its_launch;
    group = its_group;
    taken_from = nullptr;
    thefts = 0;
    team_stride = 1;
  }
};

struct alignas(cache_line) Frame {
  static constexpr std::size_t locked = SIZE_MAX;

  enum class Use : std::uint8_t {
    none,       ///< Not on the stack.
    running,    ///< The thread is in its tasks.
    joining,    ///< A root whose thread has no more of its tasks, and waits for the stolen ones.
    suspended,  ///< The thread has turned to more urgent work.
  };

  std::atomic<std::size_t> left{0};
  std::size_t end = 0;                ///< Of the unclaimed indices. Under the lock.
  std::atomic<std::size_t> index{0};  ///< The first of the batch that runs, or if that is watched, the one that runs.
  Racy<std::size_t> batch_end;        ///< Zero if the batch is watched.
  Racy<std::uint64_t> serial;         ///< Tells its uses apart.
  Racy<Node*> awaited;                ///< By a wait that its task has made.
  Racy<const Origin*> origin;         ///< Its own, or that of a frame under it.
  Racy<Use> use{Use::none};

  alignas(cache_line) Loop loop;

  alignas(cache_line) Origin own_origin;
  // A root's.
  std::atomic<std::size_t> finished_by_thieves{0};  ///< Zero between uses.
  Racy<const char*> name;                           ///< Null between uses. Others read it under FrameStack::name_lock.
  Racy<std::source_location> where;

  // Every thread of a loop reads this line, so only a failure writes it.
  alignas(cache_line) std::atomic<bool> stop{false};  ///< A task of the root's loop has failed.
  std::exception_ptr error;                           ///< Written by whoever set `stop`.
  Lane* lane = nullptr;
  Frame* outer = nullptr;
  Racy<Frame*> inner;
  Builder* builder = nullptr;  ///< The owner's: null but in a `build` that adds edges to its launches.

  /// False for a `build`, and for the bottom of the stack.
  [[nodiscard]] bool has_tasks() const noexcept { return loop.run != nullptr; }

  /// Owner only: takes up to `most` indices from the front, and says how many.
  [[nodiscard, gnu::always_inline]] std::size_t claim(std::size_t most) noexcept {
    Backoff backoff;
    // Acquire: pairs with the thief's unlock, which is done with the frame and has written `end`.
    for (std::size_t seen = left.load(std::memory_order_acquire); seen != 0;) {
      if (seen == locked) [[unlikely]] {
        backoff.pause();
        seen = left.load(std::memory_order_acquire);
      } else if (const std::size_t taken = std::min(seen, most);
                 left.compare_exchange_weak(seen, seen - taken, std::memory_order_acquire)) [[likely]] {
        return taken;
      }
    }
    return 0;
  }

  /// The origin of a chunk that is taken from this frame.
  [[nodiscard]] Origin origin_of_chunks() const noexcept {
    Origin result = *origin.get();
    if (loop.root == this) {
      result.taken_from = this;
      result.thefts = result.thefts + 1;
    }
    return result;
  }

  /// Set when a task of the loop has failed, or its launch is cancelled.
  [[nodiscard]] const std::atomic<bool>& stop_flag() const noexcept {
    return loop.root != nullptr ? loop.root->stop : loop.node->stop;
  }
  /// The other reason to stop. A cancelled group stops its launches itself, but cannot find its `run`s and `join`s.
  [[nodiscard]] const std::atomic<bool>& outer_stop_flag() const noexcept {
    return loop.root != nullptr ? origin->group->is_stopped : loop.node->stop;
  }
};

/// `launch 'name' (file:line)`, for the loop of a frame that cannot end meanwhile.
[[nodiscard]] std::string describe(const Frame& frame);

class FrameStack {
 public:
  explicit FrameStack(Lane& lane);

  /// The bottom frame stands for being in no task. Only its `awaited` is used.
  [[nodiscard]] Frame& top() const noexcept { return *top_.get(); }
  [[nodiscard]] const Frame& bottom() const noexcept { return *bottom_; }
  [[nodiscard]] bool empty() const noexcept { return top_ == bottom_; }

  // The owner's.

  /// Says whether there are frames for `count` more pushes, which is 1 or 2, after allocating them if it must.
  [[nodiscard]] bool has_room(int count) noexcept {
    const Frame* first = top_->inner;
    return (first != nullptr && (count == 1 || first->inner != nullptr)) || grow();
  }
  /// The frame to fill in before `push`.
  [[nodiscard]] Frame& next() const noexcept { return *top_->inner.get(); }
  [[gnu::always_inline]] void push(Frame& frame, std::size_t index) noexcept {
    frame.index.store(index, relaxed);
    frame.batch_end = 0;
    frame.serial = note_step();
    frame.use = Frame::Use::running;
    top_ = &frame;
  }
  void pop(Frame& frame) noexcept {
    frame.use = Frame::Use::none;
    top_ = frame.outer;
  }

  /// Whether thieves have nothing to take here.
  [[nodiscard]] bool is_dry() noexcept { return oldest_->left.load(relaxed) == 0 && !find_oldest(); }
  /// Lets thieves take the last `count` indices before `end` from the top frame. Sequentially consistent, so that
  /// ParkingLot::announce may follow. `is_dry` must have been asked since the push.
  static void offer(Frame& frame, std::size_t count, std::size_t end) noexcept {
    frame.end = end;
    frame.left.store(count);
  }
  /// Must come before an offer on a dry stack. Thieves stay away for `delay`, so that a short loop never leaves this
  /// core's cache. They poll the time, and so half of that will do where it spares a write.
  void admit_thieves_after(Nanoseconds delay, Nanoseconds now) noexcept {
    const Nanoseconds time = now + delay;
    if (const Nanoseconds set = ripe_at_; set > time || set < time - delay / 2) ripe_at_ = time;
  }
  void admit_thieves() noexcept {
    if (ripe_at_.get() == Nanoseconds{}) ripe_at_ = Nanoseconds(1);
  }
  /// For an empty stack. Otherwise idle threads would keep reading a frame that each task writes.
  void dismiss_thieves() noexcept {
    if (ripe_at_.get() != Nanoseconds{}) [[unlikely]] {
      ripe_at_ = Nanoseconds{};
    }
  }

  /// For a top frame that has just got a chunk, and an origin of its own. Returns what `leave_origin` needs at its end.
  [[nodiscard]] const Origin* enter_origin() noexcept {
    const Origin* before = sole_origin_;
    sole_origin_ = is_dry() ? top_->origin.get() : nullptr;
    return before;
  }
  void leave_origin(const Origin* before) noexcept { sole_origin_ = before; }

  std::uint64_t note_step() noexcept {
    const std::uint64_t next = steps_ + 1;
    steps_ = next;
    return next;
  }

  // Anyone's.

  /// Rises as the thread starts on tasks or ends launches.
  [[nodiscard]] std::uint64_t steps() const noexcept { return steps_; }

  /// What is on offer here is inside the same loops as this, or inside none. Null in a chunk that began while older
  /// frames had indices left. It spares a join the look at frames that are not for it, which would take from their
  /// thread the lines that it is writing.
  [[nodiscard]] const Origin* sole_origin() const noexcept { return sole_origin_; }

  /// The oldest frame with indices left for which `wanted` holds, as far as a look without the lock can tell.
  template <class Wanted>
  [[nodiscard]] Frame* find(Wanted wanted) const noexcept {
    if (ripe_at_.get() == Nanoseconds{}) return nullptr;
    int probes = tuning::most_frames_probed;
    for (Frame* frame = oldest_; frame != nullptr && frame->use != Frame::Use::none; frame = frame->inner) {
      if (frame->left.load() == 0) continue;
      if (wanted(*frame)) return frame;
      if (--probes == 0) break;
    }
    return nullptr;
  }
  /// The same, unless thieves must still stay away at `now`. That is asked again, since the frame may have been offered
  /// after the first answer.
  template <class Wanted>
  [[nodiscard]] Frame* find_ripe(Nanoseconds now, Wanted wanted) const noexcept {
    Frame* frame = FastClock::has_come(ripe_at_, now) ? find(wanted) : nullptr;
    return frame != nullptr && FastClock::has_come(ripe_at_, now) ? frame : nullptr;
  }
  /// For a thief that holds the lock of `frame`, and leaves `remaining` in it.
  void skip_emptied(Frame& frame, std::size_t remaining) noexcept;

  mutable SpinLock name_lock;

 private:
  [[nodiscard]] bool grow() noexcept;
  [[nodiscard]] bool find_oldest() noexcept;
  void add_block();

  Racy<Frame*> top_;
  Frame* bottom_ = nullptr;
  Racy<std::uint64_t> steps_;
  Lane& lane_;
  std::vector<std::unique_ptr<Frame[]>> blocks_;

  // Thieves poll this line, so it changes only when the oldest work does.
  /// No frame under this has indices left. The owner moves it, and so does a thief that has locked a frame above.
  alignas(line_pair) Racy<Frame*> oldest_;
  Racy<Nanoseconds> ripe_at_;  ///< Zero while nothing is on offer.

  alignas(line_pair) Racy<const Origin*> sole_origin_;
};

}  // namespace weft::detail
