// How a message enters the graph and gets its turn. driving.cpp takes it from there.

#include "mpi/message_queue.hpp"

#include "execution/building.hpp"
#include "execution/cancelling.hpp"
#include "graph/node_pool.hpp"

#include <weft/errors.hpp>

#include <memory>
#include <mutex>

namespace weft::detail {

MessageQueue::MessageQueue(Core& core) : core_(core) {
  thread_ = Thread(ThreadTraits::of_service(), "weft-mpi", [this] { serve(); });
  core.pollers.add(*this);
}

void MessageQueue::stop() noexcept {
  is_stopping_.store(true);
  parker_.unpark();
  thread_.join();
}

Launch MessageQueue::launch(const Envelope& envelope, Closure callback, const LaunchOptions& options,
                            std::source_location where) {
  core_.require_open();
  Lane& lane = core_.lane();
  refuse_while_recording(lane, "a message");
  Blueprint blueprint = blueprint_of(Kind::message, 0, callback, options, where);

  const Region own = envelope.bytes;
  std::vector<Region> all;
  if (!envelope.bytes.empty() && envelope.channel.peer != MPI_PROC_NULL) {
    std::span<const Region>& regions =
        envelope.channel.operation == Operation::send ? blueprint.reads : blueprint.writes;
    if (!regions.empty()) {
      all.assign(regions.begin(), regions.end());
      all.push_back(own);
    }
    regions = all.empty() ? std::span(&own, 1) : std::span<const Region>(all);
  }
  return submit(lane, blueprint, options, [&](const Blueprint& final) { return add(lane, envelope, final); });
}

Launch MessageQueue::add(Lane& lane, const Envelope& envelope, Blueprint blueprint) {
  auto message = std::make_unique<Message>(*this, envelope);
  Messages entry{message.get()};
  message->place = entry.begin();
  {
    const std::scoped_lock lock(lock_);
    Messages& channel = channels_[envelope.channel];
    channel.splice(channel.end(), entry);
  }
  blueprint.offload = message.get();
  try {
    Launch handle = add_launch(lane, blueprint);
    static_cast<void>(message.release());  // NOLINT(bugprone-unused-return-value): the node has it.
    return handle;
  } catch (...) {
    leave_channel(*message);
    throw;
  }
}

bool MessageQueue::start(Message& message, Node& node) noexcept {
  message.node = &node;
  bool is_stopped = false;
  bool is_skipped = false;
  if (const NodeLock lock{node}) {
    is_stopped = node.failure != nullptr;
    is_skipped = node.outcome == Phase::skipped;
  }
  if (is_skipped) log_skip(message);
  if (is_stopped) {
    leave_channel(message);
    return false;
  }
  {
    const std::scoped_lock lock(lock_);
    if (!message.is_in_channel) return false;
    node.pending.store(1, relaxed);
    message.is_ready = true;
    advance(channels_.find(message.envelope.channel));
  }
  if (heavy_.load(relaxed) == 0 && driver_.try_lock()) {
    post_ready(false);
    driver_.unlock();
  }
  announce(has_posts_.load());
  return true;
}

void MessageQueue::leave_channel(Message& message) noexcept {
  {
    const std::scoped_lock lock(lock_);
    if (!std::exchange(message.is_in_channel, false)) return;
    const auto channel = channels_.find(message.envelope.channel);
    channel->second.erase(message.place);
    advance(channel);
  }
  announce(has_posts_.load());  // Another thread may have posted the next already, and then gone to sleep.
}

void MessageQueue::advance(Channels::iterator channel) noexcept {
  Messages& messages = channel->second;
  while (!messages.empty() && messages.front()->is_ready) give_turn(messages, *messages.front());
  if (messages.empty()) channels_.erase(channel);
}

void MessageQueue::give_turn(Messages& channel, Message& message) noexcept {
  message.is_in_channel = false;
  to_post_.splice(to_post_.end(), channel, message.place);
  ++under_way_;
  has_posts_.store(true);
}

void MessageQueue::drop_stopped() noexcept {
  const std::scoped_lock lock(lock_);
  for (auto channel = channels_.begin(); channel != channels_.end(); advance(channel++)) {
    Messages& messages = channel->second;
    for (auto next = messages.begin(); next != messages.end();) {
      Message& message = **next++;
      if (!message.is_stopped.load()) continue;
      if (message.is_ready) {
        give_turn(messages, message);  // It has a hold to release, and will not be posted.
      } else {
        message.is_in_channel = false;
        messages.erase(message.place);
      }
    }
  }
}

void MessageQueue::notice_stop() noexcept {
  has_stops_.store(true);
  announce(true);
}

void MessageQueue::announce(bool needs_thread) noexcept {
  has_news_.store(true);
  if (needs_thread || is_dozing_.load()) parker_.unpark();
}

// The failure may never reach a wait, if this rank also waits for an answer. Once is enough for a chain of messages.
void MessageQueue::log_skip(const Message& message) noexcept {
  Failure& cause = *message.node->failure;
  if (message.can_be_recalled() || cause.reported || cause.has_skipped_a_send.exchange(true)) return;
  try {
    try {
      std::rethrow_exception(cause.error);
    } catch (const Cancelled&) {
      return;
    } catch (const std::exception& error) {
      core_.log.write(LogLevel::warn, describe(*message.node) + " skips " + message.description() +
                                          ", which another rank may wait for, because of " + cause.origin + ": " +
                                          error.what());
    }
  } catch (...) {  // NOLINT(bugprone-empty-catch): only the line is lost.
  }
}

void MessageQueue::cancel_all_of(std::uint64_t owner) noexcept {
  const std::scoped_lock none_is_posted(driver_);  // Or one could go in the place of an earlier one.
  Lane& lane = core_.lane_without_fail();
  const Busy busy(lane);
  for (Node* node = next_node(nullptr); node != nullptr; node = next_node(node)) {
    const WeakNode weak{node, node->state.load(std::memory_order_acquire).id()};
    if (node->owner.load(relaxed) != core_.graph.id) continue;
    Launch kept;
    FailureRef cause;
    if (const NodeLock lock{weak}; lock && node->kind == Kind::message) {
      if (static_cast<const Message*>(node->offload)->envelope.owner != owner) continue;
      kept = Handles::share(*node);
      cause = core_.graph.failures.make_cancelled("an exception destroyed the Communicator of ", *node, "");
      cause->reported = true;
    }
    if (cause) stop_launch(lane, *node, cause, Edges::cut);
  }
}

}  // namespace weft::detail
