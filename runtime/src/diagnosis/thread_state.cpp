#include "diagnosis/thread_state.hpp"

#include "execution/core.hpp"

#include <mutex>

namespace weft::detail {
namespace {

std::uint64_t id_of(Node* node) noexcept { return node != nullptr ? node->weak().id : no_launch; }

std::uint64_t id_of(const Loop& loop) noexcept {
  const Frame* root = loop.root;
  return root != nullptr ? std::uint64_t{1} << 63 | root->serial << 20 | root->lane->number : id_of(loop.node);
}

void add_blocking(ThreadState& thread, const Frame& root, std::uint64_t id) {
  const Group* group = root.origin->group;
  ThreadState::Blocking loop{id, group != nullptr ? group->epoch.get() : no_epoch, root.loop.count, {}, root.where};
  {
    const std::scoped_lock lock(root.lane->frames.name_lock);
    if (const char* name = root.name) loop.name = name;
  }
  thread.blocking.push_back(std::move(loop));
}

void add_frame(ThreadState& thread, const Frame& frame, const Scheduler::Traits& traits) {
  const Frame::Use use = frame.use;
  const Loop loop = frame.loop;
  const std::uint64_t id = id_of(loop);
  if (use == Frame::Use::none || id == no_launch) return;
  if (loop.root != nullptr) add_blocking(thread, *loop.root.get(), id);
  thread.loops.push_back(
      {id, frame.left.load(relaxed) != 0, loop.root != nullptr ? !traits.shares_runs : traits.keeps_order});
  if (loop.root == &frame && thread.levels.back().awaited == no_launch) thread.levels.back().awaited = id;
  if (use != Frame::Use::running) return;
  if (thread.levels.size() == ThreadState::most_levels) thread.levels.pop_back();
  thread.levels.push_back({id, frame.index.load(relaxed), frame.batch_end, id_of(frame.awaited)});
}

void add_frames(ThreadState& thread, const FrameStack& frames, const Scheduler::Traits& traits) {
  thread.levels.push_back({.awaited = id_of(frames.bottom().awaited)});
  const Frame* top = &frames.top();
  const Frame* frame = &frames.bottom();
  while (frame != top && frame->inner != nullptr && thread.levels.size() < ThreadState::most_levels) {
    frame = frame->inner;
    add_frame(thread, *frame, traits);
  }
  if (frame == top || top->outer == nullptr) return;
  // A root that is joining is no level, but shows in the one under it.
  if (top->use != Frame::Use::running && top->outer != frame) add_frame(thread, *top->outer, traits);
  add_frame(thread, *top, traits);
}

}  // namespace

std::vector<ThreadState> thread_states(Core& core) {
  std::vector<ThreadState> threads;
  for (const Lane* lane : core.lanes.all()) {
    const ThreadId id = lane->thread;
    ThreadState& thread =
        threads.emplace_back(ThreadState{.lane = lane,
                                         .id = id,
                                         .is_idle_worker = lane->is_worker() && id.tid != 0 && !lane->is_busy(),
                                         .watches_device = lane->is_service,
                                         .steps = lane->frames.steps(),
                                         .synced_epoch = lane->synced_epoch});
    add_frames(thread, lane->frames, core.scheduler->traits);
    for (const Deal& deal : lane->deals) {
      if (deal.any_slice(deal.ticket())) thread.loops.push_back({id_of(deal.loop()), true, false});
    }
  }
  return threads;
}

}  // namespace weft::detail
