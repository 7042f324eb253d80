#include "graph/failure.hpp"

#include "log.hpp"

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

/// Moves the elements that `leaves` picks out of `failures`, visiting and keeping them in order. The caller destroys
/// them outside its lock, since an exception's destructor is the user's code.
template <class Leaves>
std::vector<FailureRef> extract(std::vector<FailureRef>& failures, Leaves leaves) {
  std::vector<FailureRef> left;
  std::vector<FailureRef> kept;
  for (FailureRef& failure : failures) {
    std::vector<FailureRef>& destination = leaves(*failure) ? left : kept;
    destination.push_back(std::move(failure));
  }
  failures = std::move(kept);
  return left;
}

}  // namespace

FailureLedger::Audit::Audit(FailureLedger& ledger) : ledger_(ledger) {
  const std::scoped_lock lock(ledger_.mutex_);
  ledger_.audits_.push_back(this);
}

FailureLedger::Audit::~Audit() {
  const std::scoped_lock lock(ledger_.mutex_);
  std::erase(ledger_.audits_, this);
}

FailureRef FailureLedger::Audit::conclude(std::uint64_t epoch) {
  std::vector<FailureRef> cleared;
  FailureRef verdict;
  {
    const std::scoped_lock lock(ledger_.mutex_);
    cleared = extract(ledger_.failures_, [&](const Failure& failure) { return failure.epoch <= epoch; });
    const auto first = std::ranges::find_if(cleared, [](const FailureRef& failure) { return !failure->reported; });
    if (first != cleared.end() && !verdict_) {
      (*first)->reported = true;
      for (Audit* audit : ledger_.audits_) {
        if (!audit->verdict_) audit->verdict_ = *first;
      }
    }
    verdict = verdict_;
  }
  ledger_.log_lost(cleared);
  return verdict;
}

void FailureLedger::record(Failure& failure, std::uint64_t epoch) {
  if (failure.epoch.load() <= epoch || failure.reported) return;
  std::vector<FailureRef> superseded;
  {
    const std::scoped_lock lock(mutex_);
    if (failure.epoch == Failure::unlisted) failures_.emplace_back(&failure);
    failure.epoch = std::min(failure.epoch.load(), epoch);
    if (failures_.size() >= prune_at_) superseded = take_superseded();
  }
  log_lost(superseded);
}

// Keeps the ledger in proportion to the handles alive, in a program that never syncs. A failure that only the ledger
// holds can no longer be reported by a wait, so no later one of the same kind can be any sync's first.
std::vector<FailureRef> FailureLedger::take_superseded() {
  std::uint64_t earliest_abandoned = Failure::uncovered;
  auto superseded = extract(failures_, [&](const Failure& failure) {
    const bool abandoned = failure.references.load(std::memory_order_acquire) == 1;
    if (failure.reported || (abandoned && failure.epoch >= earliest_abandoned)) return true;
    if (abandoned) earliest_abandoned = failure.epoch;
    return false;
  });
  prune_at_ = 2 * failures_.size() + 256;
  return superseded;
}

void FailureLedger::log_unreported() {
  std::vector<FailureRef> failures;
  {
    const std::scoped_lock lock(mutex_);
    failures.swap(failures_);
  }
  log_lost(failures);
}

void FailureLedger::log_lost(const std::vector<FailureRef>& failures) const {
  constexpr std::size_t most_shown = 16;
  std::size_t count = 0;
  for (const FailureRef& failure : failures) {
    if (failure->reported || ++count > most_shown) continue;
    log_.write(LogLevel::error,
               "no wait reported the failure of " + failure->origin + ": " + message_of(failure->error));
  }
  if (count > most_shown) log_.write(LogLevel::error, "nor " + std::to_string(count - most_shown) + " more failures");
}

}  // namespace weft::detail
