#include "search/rank_protocol.hpp"

#include "interface/errors.hpp"
#include "search/lanes.hpp"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <stdexcept>
#include <thread>
#include <type_traits>
#include <utility>

namespace weft::workloads::search {
namespace {

// NOLINTNEXTLINE(performance-enum-size): MPI's tags are ints.
enum Tag : int { job_tag, ready_tag, batch_tag, report_tag, stop_tag, gone_tag, failure_tag, refusal_tag };

struct Job {
  Problem problem;
  Version version;
};

/// The hits follow it.
struct ReportHead {
  std::uint64_t batch_number;
  std::uint64_t end;
};

template <class T>
  requires std::is_trivially_copyable_v<T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
T head_of(const Message& message) {
  if (message.bytes.size() < sizeof(T)) throw std::runtime_error("the ranks do not run the same version of weft");
  T value;
  std::memcpy(&value, message.bytes.data(), sizeof value);
  return value;
}

Message receive(Ranks& ranks) {
  for (;; pause_between_polls()) {
    if (auto message = ranks.try_receive()) return std::move(*message);
  }
}

bool is_failure(const Message& message) { return message.tag == failure_tag || message.tag == refusal_tag; }

void throw_if_failure(const Message& message) {
  if (!is_failure(message)) return;
  const std::string text = "rank " + std::to_string(message.sender) + ": " + message.bytes;
  if (message.tag == refusal_tag) throw InputError(text);
  throw std::runtime_error(text);
}

/// Returns at `stop`.
void search_batches(Ranks& ranks, std::span<const Worker> workers, const Job& job) {
  struct Flight {
    std::uint64_t batch_number;
    Launch decoded{};
    Findings findings{};
  };
  std::deque<Flight> flights;
  const Plan plan(job.problem, method_of(job.version));
  Lanes lanes(workers, plan);
  ranks.send(0, ready_tag, bytes_of(lanes.size()));

  // Reports leave in order and each frees one lane, so the lanes come free in turn.
  for (std::size_t started = 0;;) {
    if (const auto message = flights.empty() ? receive(ranks) : ranks.try_receive()) {
      if (message->tag == stop_tag) return;
      const auto batch = head_of<Batch>(*message);
      Flight& flight = flights.emplace_back(Flight{batch.number});
      flight.decoded = lanes.start(started++ % lanes.size(), batch,
                                   [&flight](Findings findings) { flight.findings = std::move(findings); });
    } else {
      const Flight& oldest = flights.front();
      workers.front().context.tasks.wait(oldest.decoded);
      const auto hits = std::as_bytes(std::span(oldest.findings.hits));
      std::string report = bytes_of(ReportHead{oldest.batch_number, oldest.findings.end});
      report.append(reinterpret_cast<const char*>(hits.data()), hits.size());
      ranks.send(0, report_tag, std::move(report));
      flights.pop_front();
    }
  }
}

}  // namespace

OtherRanks::~OtherRanks() {
  if (!is_stopped_) stop_all();
}

void OtherRanks::start(const Problem& problem, Version version) {
  for (int rank = 1; rank < ranks_.placement().size; ++rank)
    ranks_.send(rank, job_tag, bytes_of(Job{problem, version}));
  std::vector<std::pair<std::size_t, int>> lanes;
  for (std::size_t ready = 0; ready < count(); ++ready) {
    const Message message = receive(ranks_);
    throw_if_failure(message);
    for (std::size_t lane = 0; lane < head_of<std::size_t>(message); ++lane) lanes.emplace_back(lane, message.sender);
  }
  // Every rank gets a first batch before any gets a second.
  std::ranges::sort(lanes);
  for (const auto& [lane, rank] : lanes) free_lanes_.push_back(rank);
}

void OtherRanks::assign(const Batch& batch) {
  ranks_.send(free_lanes_.front(), batch_tag, bytes_of(batch));
  free_lanes_.pop_front();
}

std::optional<OtherRanks::Report> OtherRanks::try_receive() {
  const auto message = ranks_.try_receive();
  if (!message) return std::nullopt;
  throw_if_failure(*message);
  const auto head = head_of<ReportHead>(*message);
  std::vector<std::uint64_t> hits((message->bytes.size() - sizeof head) / sizeof(std::uint64_t));
  if (!hits.empty()) std::memcpy(hits.data(), message->bytes.data() + sizeof head, std::span(hits).size_bytes());
  free_lanes_.push_back(message->sender);
  return Report{head.batch_number, {std::move(hits), head.end}};
}

void OtherRanks::finish() {
  if (const auto failure = stop_all()) throw_if_failure(*failure);
}

std::optional<Message> OtherRanks::stop_all() {
  is_stopped_ = true;
  for (int rank = 1; rank < ranks_.placement().size; ++rank) ranks_.send(rank, stop_tag, {});
  std::optional<Message> failure;
  for (std::size_t gone = 0; gone < count();) {
    Message message = receive(ranks_);
    if (message.tag == gone_tag) ++gone;
    if (is_failure(message) && !failure) failure = std::move(message);
  }
  ranks_.finish();
  return failure;
}

void serve_rank_zero(Ranks& ranks, const std::function<std::vector<Worker>(Version)>& make_workers) {
  const auto give_up = [&](Tag tag, const std::exception& error) {
    ranks.send(0, tag, error.what());
    while (receive(ranks).tag != stop_tag) {
    }
  };
  try {
    if (const Message message = receive(ranks); message.tag == job_tag) {
      const auto job = head_of<Job>(message);
      search_batches(ranks, make_workers(job.version), job);
    }
  } catch (const InputError& error) {
    give_up(refusal_tag, error);
  } catch (const Unavailable& error) {
    give_up(refusal_tag, error);
  } catch (const std::exception& error) {
    give_up(failure_tag, error);
  }
  ranks.send(0, gone_tag, {});
  ranks.finish();
}

void pause_between_polls() { std::this_thread::sleep_for(std::chrono::microseconds(100)); }

}  // namespace weft::workloads::search
