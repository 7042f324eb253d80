// Several workers, and several ranks. Threads stand in for the ranks here; tests/mpi has real ones.

#include "interface/errors.hpp"
#include "search/bench/command.hpp"
#include "search/bench/instances.hpp"
#include "search/bench/other_ranks.hpp"
#include "search/schedule.hpp"
#include "support/variants.hpp"
#include "workloads/search/search_checks.hpp"

#include <weft/errors.hpp>

#include <gmock/gmock.h>

#include <deque>
#include <map>
#include <mutex>
#include <thread>

namespace weft::testing {
namespace {

using namespace workloads::search;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

constexpr Capacity small{.slots = 2, .hits = 300};

Problem sparse_problem() { return problem_of({{0, 1, 1000}, {0, 1, 1000}}, {{{1, -1}, 0, 0}}); }

/// A CPU searcher whose every batch first calls `gate`, and waits for the launch that it returns.
class GatedSearcher final : public Searcher {
 public:
  GatedSearcher(Version version, std::function<Launch()> gate)
      : Searcher(version, small), inner_(make_cpu_searcher(version, small)), gate_(std::move(gate)) {}

  [[nodiscard]] std::uint64_t batch_work(const Context& context) const override { return inner_->batch_work(context); }
  Launch search(const Context& context, const Plan& plan, const Batch& batch, std::size_t slot,
                const Dependencies& after) override {
    Dependencies all = after;
    all.push_back(gate_());
    return inner_->search(context, plan, batch, slot, all);
  }
  [[nodiscard]] Findings decode(Range batch, std::size_t slot) const override { return inner_->decode(batch, slot); }

 private:
  std::unique_ptr<Searcher> inner_;
  std::function<Launch()> gate_;
};

Worker gated_worker(TaskSystem& tasks, Version version, std::function<Launch()> gate) {
  return {{tasks}, std::make_shared<GatedSearcher>(version, std::move(gate))};
}

/// Matches the messages of a job's ranks. Each tag has one under way at a time.
class StandInPost {
 public:
  struct Address {
    int from;
    int to;
    int tag;
    auto operator<=>(const Address&) const = default;
  };

  void send(Address address, std::span<const std::byte> bytes) {
    const std::scoped_lock lock(mutex_);
    boxes_[address].letters.emplace_back(bytes.begin(), bytes.end());
    deliver(boxes_[address]);
  }
  void receive(Address address, std::span<std::byte> bytes, const Event& arrived) {
    const std::scoped_lock lock(mutex_);
    boxes_[address].readers.emplace_back(bytes, arrived);
    deliver(boxes_[address]);
  }

 private:
  struct Box {
    std::deque<std::vector<std::byte>> letters;
    std::deque<std::pair<std::span<std::byte>, Event>> readers;
  };

  static void deliver(Box& box) {
    if (box.letters.empty() || box.readers.empty()) return;
    const auto& [bytes, arrived] = box.readers.front();
    ASSERT_LE(box.letters.front().size(), bytes.size());
    if (arrived.status() == Status::pending) std::ranges::copy(box.letters.front(), bytes.begin());
    arrived.set();
    box.letters.pop_front();
    box.readers.pop_front();
  }

  std::mutex mutex_;
  std::map<Address, Box> boxes_;
};

class StandInRank final : public workloads::Ranks {
 public:
  /// Runs `life(ranks)` for each rank of a job, rank 0 on this thread.
  static void run_job(int size, Variant variant, const std::function<void(Ranks&)>& life) {
    StandInPost post;
    std::vector<std::jthread> threads;
    const auto live = [&](int rank) {
      TaskSystem tasks({.variant = variant, .threads = 1});
      StandInRank member(post, tasks, rank, size);
      life(member);
      EXPECT_NO_THROW(tasks.sync());
    };
    for (int rank = 1; rank < size; ++rank) threads.emplace_back(live, rank);
    live(0);
  }

  [[nodiscard]] TaskSystem& tasks() const override { return tasks_; }
  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  Launch send(std::span<const std::byte> bytes, int peer, int tag, const LaunchOptions& options, Where where) override {
    return tasks_.launch(1, [=, this](std::size_t) { post_.send({rank_, peer, tag}, bytes); }, options, where);
  }
  Launch receive(std::span<std::byte> bytes, int peer, int tag, const LaunchOptions& options, Where where) override {
    Event arrived = tasks_.event();
    tasks_.launch(1, [=, this](std::size_t) { post_.receive({peer, rank_, tag}, bytes, arrived); }, options, where);
    return arrived;
  }
  void finish() override { tasks_.sync(); }

 private:
  StandInRank(StandInPost& post, TaskSystem& tasks, int rank, int size)
      : post_(post), tasks_(tasks), rank_(rank), size_(size) {}

  StandInPost& post_;
  TaskSystem& tasks_;
  int rank_;
  int size_;
};

using MakeRankWorker = std::function<Worker(TaskSystem&, int rank)>;

void expect_plain_hits_of_ranks(int size, Variant variant, const Problem& problem, const MakeRankWorker& make) {
  StandInRank::run_job(size, variant, [&](workloads::Ranks& ranks) {
    Workers workers{make(ranks.tasks(), ranks.rank())};
    if (ranks.rank() != 0) return serve_rank_zero(ranks, [&](Version) { return workers; });
    OtherRanks others(ranks, problem, workers.front().searcher->version());
    std::ranges::copy(others.workers(), std::back_inserter(workers));
    expect_plain_hits(workers, problem, "on ranks");
    others.dismiss();
  });
}

TEST(SearchSchedule, HandsOutNoMoreWhileTooManyHitsWait) {
  const Problem sparse = sparse_problem();
  const Plan plan(sparse, Method::exhaustive);
  Schedule schedule(plan, whole(sparse), {.batch_work = 10, .buffer_hits = 10});
  const Batch oldest = *schedule.next();
  int count = 0;
  for (; const auto batch = schedule.next(); ++count) schedule.deposit(batch->number, {Hits(10), batch->points.end});
  EXPECT_LT(count, 20);
  EXPECT_FALSE(schedule.release());
  schedule.deposit(oldest.number, {{}, oldest.points.end});
  while (const auto released = schedule.release()) schedule.written(released->hits.size());
  EXPECT_EQ(schedule.next()->points.begin, 10 * (count + 1));
}

TEST(SearchSchedule, CutsALongPrunedSearchIntoManyBatches) {
  const Problem problem = problem_of({{0, 1, 1000}, {0, 1, 1000}, {0, 1, 1000}}, {{{1, 1, 1}, 1500.5, 0}});
  const Plan plan(problem, Method::pruned);
  Schedule schedule(plan, whole(problem), {.batch_work = 1000, .buffer_hits = 10});
  int count = 0;
  while (schedule.next()) ++count;
  EXPECT_GT(count, 300);
  EXPECT_LT(count, 3000);
}

// It can finish only if the other worker takes far more than every second batch.
TEST(SearchSharing, WorkersRunAheadOfOneThatIsHeldUp) {
  for (const Version version : {Version::pruned, Version::streams}) {
    TaskSystem tasks({.variant = Variant::sleep, .threads = 2});
    const Event released = tasks.event();
    int taken = 0;
    const auto count = [&] {
      if (++taken == 50) released.set();
      return Launch{};
    };
    expect_plain_hits(
        {gated_worker(tasks, version, [&] { return Launch(released); }), gated_worker(tasks, version, count)},
        sparse_problem(), "held up");
  }
}

TEST(SearchSharing, RanksRunAheadOfOneThatIsHeldUp) {
  for (const int slow_rank : {0, 1}) {
    std::mutex mutex;
    int taken = 0;
    std::vector<Event> held;
    expect_plain_hits_of_ranks(3, Variant::sleep, sparse_problem(), [&](TaskSystem& tasks, int rank) {
      return gated_worker(tasks, Version::pruned, [&, rank]() -> Launch {
        const std::scoped_lock lock(mutex);
        if (rank == slow_rank && taken < 80) return held.emplace_back(tasks.event());
        if (++taken == 80) std::ranges::for_each(held, [](const Event& event) { event.set(); });
        return {};
      });
    });
  }
}

TEST(SearchSharing, RanksGiveThePlainLoopsHits) {
  const Problem all_match = problem_of({{0, 1, 100}, {0, 1, 100}}, {{{1, 1}, 0, 1000}});
  std::uint64_t seed = 0;
  for (const Variant variant : all_variants) {
    for (const Version version : {Version::pruned, Version::streams, Version::batched}) {
      const auto make = [&](TaskSystem& tasks, int) { return Worker{{tasks}, make_cpu_searcher(version, small)}; };
      expect_plain_hits_of_ranks(2, variant, all_match, make);
      expect_plain_hits_of_ranks(3, variant, RandomProblem(++seed, 20'000).problem(), make);
    }
  }
}

// Under MPI that ends the job.
TEST(SearchSharing, ARankThrowsItsFailureWithoutWaitingForMoreBatches) {
  const Problem problem = sparse_problem();
  StandInRank::run_job(2, Variant::sleep, [&](workloads::Ranks& ranks) {
    TaskSystem& tasks = ranks.tasks();
    if (ranks.rank() == 1) {
      const auto gate = [&] { return tasks.launch(1, [](std::size_t) { throw std::runtime_error("a fault"); }); };
      const auto make = [&](Version version) { return Workers{gated_worker(tasks, version, gate)}; };
      EXPECT_THAT([&] { serve_rank_zero(ranks, make); }, ThrowsMessage<std::runtime_error>("a fault"));
      return;
    }
    const OtherRanks others(ranks, problem, Version::pruned);
    const Plan plan(problem, Method::pruned);
    const Launch answered = others.workers()[0].searcher->search({tasks}, plan, {0, {0, 10}}, 0, {});
    tasks.cancel(answered);
    EXPECT_THROW(tasks.wait(answered), Cancelled);
    tasks.sync();  // The batch is sent from memory that `others` owns.
  });
}

TEST(SearchSharing, ReadsListsOfDevices) {
  EXPECT_EQ(parse_devices("1,0,1", 2), (std::vector{1, 0, 1}));
  for (const char* const bad : {"", "0,", ",0", "-1", "0 1", "one", "2", "99999999999"}) {
    EXPECT_THAT([&] { return parse_devices(bad, 2); }, ThrowsMessage<workloads::InputError>(HasSubstr("--devices")));
  }
}

/// Its load is one task, or an exception if there is nowhere to note that.
class LoadingSearcher final : public Searcher {
 public:
  explicit LoadingSearcher(bool* is_loaded) : Searcher(Version::pruned, {}), is_loaded_(is_loaded) {}

  Launch load(const Context& context, const Plan& /*plan*/) override {
    if (is_loaded_ == nullptr) throw std::runtime_error("cannot load");
    return context.tasks.launch(1, [is_loaded = is_loaded_](std::size_t) { *is_loaded = true; });
  }
  [[nodiscard]] std::uint64_t batch_work(const Context& /*context*/) const override { return 1; }
  Launch search(const Context& /*context*/, const Plan& /*plan*/, const Batch& /*batch*/, std::size_t /*slot*/,
                const Dependencies& /*after*/) override {
    return {};
  }
  [[nodiscard]] Findings decode(Range /*batch*/, std::size_t /*slot*/) const override { return {}; }

 private:
  bool* is_loaded_;
};

TEST(SearchLanes, WaitForEarlierLoadsWhenOneThrows) {
  bool is_loaded = false;
  TaskSystem tasks({.variant = Variant::serial});  // Nothing runs until it is waited for.
  const std::vector<Worker> workers{{{tasks}, std::make_shared<LoadingSearcher>(&is_loaded)},
                                    {{tasks}, std::make_shared<LoadingSearcher>(nullptr)}};
  const Problem problem = built_in_problem(0.3);
  EXPECT_THROW(search_in_batches(workers, {problem, {0, 1}, {}}), std::runtime_error);
  EXPECT_TRUE(is_loaded);
}

}  // namespace
}  // namespace weft::testing
