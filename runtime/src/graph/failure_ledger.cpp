#include "graph/failure_ledger.hpp"

#include "platform/log.hpp"

#include <weft/errors.hpp>

#include <algorithm>

namespace weft::detail {
namespace {

std::string message_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const std::exception& exception) {
    return exception.what();
  } catch (...) {
    return "an exception that is not a std::exception";
  }
}

std::string describe(const Failure& failure) {
  return (failure.origin.empty() ? "a launch" : failure.origin) + ": " + message_of(failure.error);
}

}  // namespace

FailureLedger::List::~List() {
  while (first != nullptr) release(*std::exchange(first, first->next_listed));
}

void FailureLedger::List::push_back(Failure& failure) noexcept {
  failure.next_listed = nullptr;
  failure.link = std::exchange(end_, &failure.next_listed);
  *failure.link = &failure;
  ++size;
}

void FailureLedger::List::erase(Failure& failure) noexcept {
  *failure.link = failure.next_listed;
  (failure.next_listed != nullptr ? failure.next_listed->link : end_) = std::exchange(failure.link, nullptr);
  --size;
}

template <class Leaves>
void FailureLedger::List::move_if(List& other, Leaves leaves) noexcept {
  for (Failure* next = first; next != nullptr;) {
    Failure& failure = *std::exchange(next, next->next_listed);
    if (!leaves(failure)) continue;
    erase(failure);
    other.push_back(failure);
    failure.link = nullptr;
  }
}

FailureLedger::Audit::Audit(FailureLedger& ledger) noexcept : ledger_(ledger) {
  const std::scoped_lock lock(ledger_.mutex_);
  next_ = std::exchange(ledger_.audits_, this);
}

FailureLedger::Audit::~Audit() {
  const std::scoped_lock lock(ledger_.mutex_);
  Audit** link = &ledger_.audits_;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
}

FailureRef FailureLedger::Audit::conclude(std::uint64_t epoch) noexcept {
  List cleared;
  FailureRef verdict;
  {
    const std::scoped_lock lock(ledger_.mutex_);
    ledger_.listed_.move_if(cleared, [&](const Failure& failure) { return failure.epoch <= epoch; });
    Failure* first = cleared.first;
    while (first != nullptr && first->reported) first = first->next_listed;
    if (ledger_.out_of_memory_epoch_ <= epoch) {
      ledger_.out_of_memory_epoch_ = Failure::unlisted;
      if (first == nullptr) first = &*ledger_.out_of_memory_;
    }
    if (first != nullptr && !verdict_) {
      first->reported = true;
      for (Audit* audit = ledger_.audits_; audit != nullptr; audit = audit->next_) {
        if (!audit->verdict_) audit->verdict_ = FailureRef(first);
      }
    }
    verdict = verdict_;
  }
  ledger_.log_lost(cleared.first);
  return verdict;
}

FailureLedger::FailureLedger(const Log& log)
    : log_(log), nameless_cancel_(std::make_exception_ptr(Cancelled("a launch was cancelled"))) {
  refill_spares();
  out_of_memory_->error = std::make_exception_ptr(std::bad_alloc());
  out_of_memory_->home = Failure::in_no_group;
}

void FailureLedger::refill_spares() {
  const std::scoped_lock lock(mutex_);
  for (FailureRef& spare : spares_) {
    if (!spare) spare = FailureRef::blank();
  }
  lacks_spares_ = false;
}

FailureRef FailureLedger::take_spare() noexcept {
  const std::scoped_lock lock(mutex_);
  lacks_spares_ = true;
  const auto spare = std::ranges::find_if(spares_, [](const FailureRef& one) { return static_cast<bool>(one); });
  return spare != spares_.end() ? std::move(*spare) : FailureRef();
}

FailureRef FailureLedger::make(std::exception_ptr error, const Node* origin) noexcept {
  FailureRef failure;
  try {
    failure = FailureRef::blank();
    if (origin != nullptr) failure->origin = describe(*origin);
    if (lacks_spares_) refill_spares();
  } catch (const std::bad_alloc&) {
    if (!failure) failure = take_spare();
    if (!failure) return out_of_memory_;
  }
  failure->error = std::move(error);
  return failure;
}

FailureRef FailureLedger::make_cancelled(const char* before, const Node& origin, const char* after) noexcept {
  try {
    return make(std::make_exception_ptr(Cancelled(before + describe(origin) + after)), &origin);
  } catch (const std::bad_alloc&) {
    return make(nameless_cancel_, &origin);
  }
}

[[gnu::noinline]] void FailureLedger::record(Failure& failure, std::uint64_t epoch) noexcept {
  if (is_shared(failure)) {
    const std::scoped_lock lock(mutex_);
    out_of_memory_epoch_ = std::min(out_of_memory_epoch_, epoch);
    return;
  }
  if (failure.epoch.load() <= epoch || failure.reported) return;
  List superseded;
  {
    const std::scoped_lock lock(mutex_);
    if (failure.reported) return;
    if (failure.epoch == Failure::unlisted) {
      retain(failure);
      listed_.push_back(failure);
    }
    failure.epoch = std::min(failure.epoch.load(), epoch);
    if (listed_.size >= prune_at_) move_superseded(superseded);
  }
  log_lost(superseded.first);
}

void FailureLedger::report(Failure& failure) noexcept {
  const std::scoped_lock lock(mutex_);
  failure.reported = true;
  if (failure.link == nullptr) return;
  listed_.erase(failure);
  release(failure);
}

// Keeps the ledger in proportion to the handles alive, in a program that never syncs. A failure that only the ledger
// holds can no longer be reported by a wait, so no later one of the same kind can be any sync's first.
void FailureLedger::move_superseded(List& superseded) noexcept {
  std::uint64_t earliest_abandoned = Failure::uncovered;
  listed_.move_if(superseded, [&](const Failure& failure) {
    const bool abandoned = failure.references.load(std::memory_order_acquire) == 1;
    if (failure.reported || (abandoned && failure.epoch >= earliest_abandoned)) return true;
    if (abandoned) earliest_abandoned = failure.epoch;
    return false;
  });
  prune_at_ = 2 * listed_.size + 256;
}

void FailureLedger::log_unreported() noexcept {
  List all;
  {
    const std::scoped_lock lock(mutex_);
    listed_.move_if(all, [](const Failure&) { return true; });
  }
  log_lost(all.first);
  if (out_of_memory_epoch_ != Failure::unlisted) log_.write(LogLevel::error, "a launch failed when no memory was left");
}

std::vector<std::string> FailureLedger::describe_unreported(std::size_t most) {
  std::vector<FailureRef> found;
  {
    const std::scoped_lock lock(mutex_);
    for (Failure* failure = listed_.first; failure != nullptr && found.size() < most; failure = failure->next_listed) {
      if (!failure->reported) found.emplace_back(failure);
    }
  }
  std::vector<std::string> texts(found.size());
  std::ranges::transform(found, texts.begin(), [](const FailureRef& failure) { return describe(*failure); });
  return texts;
}

void FailureLedger::log_lost(const Failure* first, Failure* Failure::* next) const noexcept {
  constexpr std::size_t most_shown = 16;
  try {
    std::size_t count = 0;
    for (const Failure* failure = first; failure != nullptr; failure = failure->*next) {
      if (failure->reported || ++count > most_shown) continue;
      log_.write(LogLevel::error, "no wait reported the failure of " + describe(*failure));
    }
    if (count > most_shown) log_.write(LogLevel::error, "nor " + std::to_string(count - most_shown) + " more failures");
  } catch (const std::bad_alloc&) {
    log_.write(LogLevel::error, "no wait reported a failure, and there is no memory to describe it");
  }
}

}  // namespace weft::detail
