#include "search/bench/other_ranks.hpp"

#include "search/lanes.hpp"

#include <mutex>
#include <stdexcept>
#include <utility>

namespace weft::workloads::search {
namespace {

using Where = std::source_location;

constexpr int setup_tag = 0;
int tag_of_lane(std::size_t lane) { return static_cast<int>(lane) + 1; }

struct Job {
  std::size_t size = sizeof(Job);
  Problem problem{};
  Version version{};
};

/// A report is the end of the findings, the number of hits, and the hits.
constexpr std::size_t report_head = 2;

class RemoteSearcher final : public Searcher {
 public:
  RemoteSearcher(Ranks& ranks, int rank, Version version, Capacity capacity)
      : Searcher(version, capacity), ranks_(ranks), rank_(rank), slots_(capacity.slots) {
    for (Slot& slot : slots_)
      slot.report = std::make_unique_for_overwrite<std::uint64_t[]>(report_head + capacity.hits);
  }

  /// The schedule's first worker, which is rank 0's own, sizes the batches.
  [[nodiscard]] std::uint64_t batch_work(const Context& /*context*/) const override {
    throw std::logic_error("another rank cannot be a search's first worker");
  }

  Launch search(const Context& /*context*/, const Plan& /*plan*/, const Batch& batch, std::size_t slot,
                const Dependencies& after) override {
    const Launch sent = ranks_.send(bytes_of(slots_[slot].batch = batch), rank_, tag_of_lane(slot),
                                    {.name = launch_name("assign", batch), .after = after}, Where::current());
    const std::span report(slots_[slot].report.get(), report_head + capacity().hits);
    return ranks_.receive(std::as_writable_bytes(report), rank_, tag_of_lane(slot),
                          {.name = launch_name("search", batch), .after = {sent}}, Where::current());
  }

  [[nodiscard]] Findings decode(Range /*batch*/, std::size_t slot) const override {
    const std::uint64_t* const report = slots_[slot].report.get();
    return {{report + report_head, report + report_head + report[1]}, report[0]};
  }

 private:
  struct Slot {
    Batch batch;
    std::unique_ptr<std::uint64_t[]> report;
  };

  Ranks& ranks_;
  int rank_;
  std::vector<Slot> slots_;
};

/// Each lane is a chain that grows by a round for each batch.
class Server {
 public:
  Server(Ranks& ranks, std::span<const Worker> workers, const Plan& plan)
      : ranks_(ranks), tasks_(ranks.tasks()), lanes_(workers, plan), slots_(lanes_.size()) {}

  [[nodiscard]] std::size_t lanes() const noexcept { return slots_.size(); }

  void run() {
    const auto build = [&](const Launch& group) {
      group_ = group;
      for (std::size_t lane = 0; lane < lanes(); ++lane) await_batch(lane, {});
    };
    const Launch served = tasks_.group(build, {.name = "serve rank 0"});
    wait_quietly(tasks_, served);
    if (const std::exception_ptr error = error_ ? error_ : served.error()) std::rethrow_exception(error);
  }

 private:
  struct Slot {
    Batch batch;
    std::vector<std::uint64_t> report;
  };

  void await_batch(std::size_t lane, const Launch& reported) {
    const Launch got = ranks_.receive(bytes_of(slots_[lane].batch), 0, tag_of_lane(lane),
                                      patiently("await a batch", {reported}), Where::current());
    guard(tasks_.launch(1, [this, lane](std::size_t) { start(lane); },
                        {.name = "start a batch", .after = {got}, .priority = Priority::high}));
  }

  void start(std::size_t lane) {
    const Batch batch = slots_[lane].batch;
    if (batch.points.begin == batch.points.end) return;
    const std::scoped_lock lock(mutex_);
    guard(lanes_.start(lane, batch, [this, lane](const Findings& findings) { report(lane, findings); }));
  }

  void report(std::size_t lane, const Findings& findings) {
    std::vector<std::uint64_t>& report = slots_[lane].report = {findings.end, findings.hits.size()};
    report.insert(report.end(), findings.hits.begin(), findings.hits.end());
    await_batch(lane, ranks_.send(std::as_bytes(std::span(report)), 0, tag_of_lane(lane),
                                  {.name = launch_name("report", slots_[lane].batch)}, Where::current()));
  }

  /// After a failure, the other lanes would wait for batches for ever.
  void guard(const Launch& launch) {
    const auto check = [this, launch](std::size_t) {
      if (!launch.error() || has_failed_.exchange(true)) return;
      error_ = launch.error();
      tasks_.cancel(group_);
    };
    tasks_.launch(1, check, {.after = {tasks_.ended(launch)}});
  }

  Ranks& ranks_;
  TaskSystem& tasks_;
  std::mutex mutex_;  ///< Guards the next.
  Lanes lanes_;
  std::vector<Slot> slots_;
  Launch group_;
  std::atomic<bool> has_failed_{false};
  std::exception_ptr error_;
};

bool is_empty(const Problem& problem) { return point_count(problem) == 0; }

}  // namespace

OtherRanks::OtherRanks(Ranks& ranks, const Problem& problem, Version version) : ranks_(ranks) {
  TaskSystem& tasks = ranks.tasks();
  Job job{.problem = problem, .version = version};
  for (int rank = 1; rank < ranks.size(); ++rank) {
    tasks.wait(ranks.send(bytes_of(job), rank, setup_tag, {.name = "send the problem"}, Where::current()));
  }
  for (int rank = 1; rank < ranks.size() && !is_empty(problem); ++rank) {
    Capacity capacity;
    tasks.wait(ranks.receive(bytes_of(capacity), rank, setup_tag, {.name = "await a rank"}, Where::current()));
    workers_.push_back({{tasks}, std::make_shared<RemoteSearcher>(ranks, rank, version, capacity)});
  }
}

void OtherRanks::dismiss() {
  Batch none;
  for (int rank = 1; const Worker& worker : workers_) {
    for (std::size_t lane = 0; lane < worker.searcher->capacity().slots; ++lane) {
      ranks_.tasks().wait(ranks_.send(bytes_of(none), rank, tag_of_lane(lane), {.name = "dismiss"}, Where::current()));
    }
    ++rank;
  }
}

void serve_rank_zero(Ranks& ranks, const std::function<std::vector<Worker>(Version)>& make_workers) {
  TaskSystem& tasks = ranks.tasks();
  Job job;
  tasks.wait(ranks.receive(bytes_of(job), 0, setup_tag, patiently("await the problem"), Where::current()));
  if (job.size != sizeof(Job)) throw std::runtime_error("the ranks do not run the same version of weft");
  if (is_empty(job.problem)) return;

  const std::vector<Worker> workers = make_workers(job.version);
  const Plan plan(job.problem, method_of(job.version));
  Server server(ranks, workers, plan);
  Capacity capacity{.slots = server.lanes(), .hits = workers.front().searcher->capacity().hits};
  tasks.wait(ranks.send(bytes_of(capacity), 0, setup_tag, {.name = "offer lanes"}, Where::current()));
  server.run();
}

}  // namespace weft::workloads::search
