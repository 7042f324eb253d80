// MessageQueue's driver, and the thread that is the driver when nobody else is.

#include "execution/ending.hpp"
#include "mpi/errors.hpp"
#include "mpi/message_queue.hpp"

#include <sys/prctl.h>

#include <algorithm>
#include <mutex>

namespace weft::detail {
namespace {

bool is_heavy(const Message& message) noexcept { return message.envelope.bytes.size() > tuning::heavy_message_bytes; }

bool has_callback(const Message& message) noexcept { return message.envelope.channel.operation == Operation::callback; }

bool may_go_in_pieces(const Message& message) noexcept {
  return has_callback(message) || message.envelope.bytes.size() > tuning::message_piece_bytes;
}

bool any_task_runs(Lane& lane) noexcept {
  return lane.find_lane([](const Lane& other) { return other.is_worker() && other.is_busy(); });
}

}  // namespace

bool MessageQueue::poll_when_idle(Lane& lane) noexcept {
  if (under_way_.load(relaxed) == 0 || heavy_.load(relaxed) != 0 || !driver_.try_lock()) return false;
  was_helped_.store(true, relaxed);
  return drive(lane, false);
}

bool MessageQueue::drive(Lane& lane, bool is_own_thread) noexcept {
  if (has_stops_.load(relaxed) && has_stops_.exchange(false)) {
    drop_stopped();
    recall_stopped();
    announce(has_posts_.load());
  }
  const bool has_posted = post_ready(is_own_thread);
  test_in_flight();
  if (!is_own_thread && core_.settings.spin.yields && finished_.empty()) {
    const auto until = Clock::now() + tuning::polling_per_yield;
    while (finished_.empty() && Clock::now() < until) test_in_flight();
  }
  Messages finished;
  finished.swap(finished_);
  driver_.unlock();
  if (finished.empty()) return has_posted;

  const Busy busy(lane);
  for (Message* message : finished) release_hold(lane, *message->node);
  under_way_ -= finished.size();
  return true;
}

bool MessageQueue::post_ready(bool is_own_thread) noexcept {
  bool has_posted = false;
  // A receive that was stopped must be recalled first, or it could take a message that was sent later.
  for (; has_posts_.load() && !has_stops_.load(); has_posted = true) {
    std::unique_lock lock(lock_);
    Message& message = *to_post_.front();
    if (!is_own_thread && (has_callback(message) || is_heavy(message))) break;
    finished_.splice(finished_.end(), to_post_, message.place);
    if (to_post_.empty()) has_posts_.store(false);
    lock.unlock();

    if (!make_room(message)) continue;
    MPI_Request request = message.post();
    if (request == MPI_REQUEST_NULL) continue;
    posted_.splice(posted_.end(), finished_, message.place);
    in_flight_.push_back(&message);
    requests_.push_back(request);
    if (is_heavy(message)) ++heavy_;
    if (may_go_in_pieces(message)) ++in_pieces_;
  }
  return has_posted;
}

bool MessageQueue::make_room(Message& message) noexcept {
  if (in_flight_.size() < statuses_.size()) return true;
  const std::size_t room = 2 * in_flight_.size() + 8;
  try {
    in_flight_.reserve(room);
    requests_.reserve(room);
    completed_.resize(room);
    statuses_.resize(room);
    return true;
  } catch (const std::bad_alloc&) {
    message.fail_with_current_exception();
    return false;
  }
}

// Open MPI cannot cancel a send, and no MPI a collective operation.
void MessageQueue::recall_stopped() noexcept {
  const ErrorTrap trap;
  for (std::size_t i = 0; i < in_flight_.size(); ++i) {
    Message& message = *in_flight_[i];
    if (!message.can_be_recalled() || !message.is_stopped.load() || std::exchange(message.is_recalled, true)) continue;
    MPI_Cancel(&requests_[i]);
  }
}

void MessageQueue::test_in_flight() noexcept {
  if (requests_.empty()) return;
  const ErrorTrap trap;
  int count = 0;
  const int code =
      MPI_Testsome(static_cast<int>(requests_.size()), requests_.data(), &count, completed_.data(), statuses_.data());
  if (count == MPI_UNDEFINED || (code != MPI_SUCCESS && code != MPI_ERR_IN_STATUS)) {
    // A callback's request is bad. The others may still be using their buffers.
    for (std::size_t i = 0; i < in_flight_.size(); ++i) {
      int is_complete = 0;
      const int own = MPI_Test(&requests_[i], &is_complete, statuses_.data());
      if (is_complete != 0 || own != MPI_SUCCESS) retire(i, statuses_.front(), own);
    }
    count = 0;
  } else if (count == 0) {
    return;
  }
  for (int i = 0; i < count; ++i) {
    retire(completed_[i], statuses_[i], code == MPI_SUCCESS ? code : statuses_[i].MPI_ERROR);
  }
  std::size_t kept = 0;
  for (std::size_t i = 0; i < in_flight_.size(); ++i) {
    if (in_flight_[i] == nullptr) continue;
    requests_[kept] = requests_[i];
    in_flight_[kept++] = in_flight_[i];
  }
  in_flight_.resize(kept);
  requests_.resize(kept);
}

void MessageQueue::retire(std::size_t index, const MPI_Status& status, int code) noexcept {
  Message& message = *std::exchange(in_flight_[index], nullptr);
  message.conclude(status, code);
  finished_.splice(finished_.end(), posted_, message.place);
  if (is_heavy(message)) --heavy_;
  if (may_go_in_pieces(message)) --in_pieces_;
}

void MessageQueue::serve() noexcept {
  prctl(PR_SET_TIMERSLACK, 1000UL);  // The default 50 µs would triple the shortest nap.
  Lane& lane = core_.lane_without_fail();
  lane.is_service = true;
  const SpinPolicy& spin = core_.settings.spin;
  auto last_change = Clock::now();
  auto spins_until = last_change;
  Nanoseconds fastest = Nanoseconds::max();
  while (!is_stopping_.load()) {
    const auto start = Clock::now();
    if (has_news_.exchange(false)) last_change = start;
    const bool is_needed = has_posts_.load() || has_stops_.load();
    const bool is_helped = was_helped_.exchange(false, relaxed);
    if ((is_needed || under_way_.load() != 0) && driver_.try_lock()) {
      const bool has_changed = drive(lane, true);
      const auto end = Clock::now();
      const Nanoseconds took = end - start;
      fastest = has_changed ? Nanoseconds::max() : std::min(fastest, took);
      if (has_changed) {
        last_change = end;
        if (!any_task_runs(lane)) spins_until = end + spin.budget;
      } else if (in_pieces_.load(relaxed) != 0 && took > 2 * fastest + tuning::piece_time) {
        // MPI does not tell that it has moved a piece of a message, but the time does.
        spins_until =
            std::min(std::max(spins_until, end) + tuning::spin_per_piece * took, end + tuning::longest_message_nap);
      }
    }
    if (is_needed || (!is_helped && under_way_.load() != 0 && Clock::now() < spins_until)) {
      spin.pause();
    } else {
      const bool is_spared = is_helped || under_way_.load() == 0 || any_task_runs(lane);
      nap(start - last_change, is_spared ? tuning::spared_message_nap : tuning::shortest_message_nap);
    }
  }
}

void MessageQueue::nap(Nanoseconds quiet, Nanoseconds least) noexcept {
  const Nanoseconds length = std::clamp(quiet / tuning::quiet_per_message_nap, least, tuning::longest_message_nap);
  if (length <= tuning::spared_message_nap) return static_cast<void>(parker_.park(length));
  is_dozing_.store(true);
  const bool has_work = under_way_.load() != 0;
  if (!has_news_.load()) parker_.park(has_work ? std::optional(length) : std::nullopt);
  is_dozing_.store(false);
}

}  // namespace weft::detail
