// Several workers, and several ranks. Threads stand in for the ranks here; mpi_test.sh has real ones.

#include "interface/errors.hpp"
#include "search/command.hpp"
#include "search/instances.hpp"
#include "search/rank_protocol.hpp"
#include "search/schedule.hpp"
#include "support/command.hpp"
#include "support/scratch_folder.hpp"
#include "support/variants.hpp"
#include "workloads/search/search_checks.hpp"

#include <gmock/gmock.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <sstream>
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

/// Runs `life(ranks)` for each rank of a job, rank 0 on this thread.
class StandInJob {
 public:
  static void run(int size, const std::function<void(Ranks&)>& life) {
    StandInJob job;
    job.inboxes_.resize(size);
    std::vector<std::jthread> threads;
    const auto live = [&](int rank) {
      Member member(job, {.rank = rank, .size = size});
      life(member);
    };
    for (int rank = 1; rank < size; ++rank) threads.emplace_back(live, rank);
    live(0);
  }

 private:
  class Member final : public Ranks {
   public:
    Member(StandInJob& job, Placement placement) : job_(job), placement_(std::move(placement)) {}
    ~Member() override { EXPECT_EQ(finishes_, 1) << "rank " << placement_.rank; }

    [[nodiscard]] const Placement& placement() const override { return placement_; }
    void send(int receiver, int tag, std::string bytes) override {
      const std::scoped_lock lock(job_.mutex_);
      job_.inboxes_[receiver].push_back({placement_.rank, tag, std::move(bytes)});
    }
    std::optional<Message> try_receive() override {
      const std::scoped_lock lock(job_.mutex_);
      std::deque<Message>& inbox = job_.inboxes_[placement_.rank];
      if (inbox.empty()) return std::nullopt;
      Message message = std::move(inbox.front());
      inbox.pop_front();
      return message;
    }
    void finish() override {
      EXPECT_FALSE(try_receive());
      ++finishes_;
    }

   private:
    StandInJob& job_;
    Placement placement_;
    int finishes_ = 0;
  };

  std::mutex mutex_;
  std::vector<std::deque<Message>> inboxes_;
};

using MakeRankWorker = std::function<Worker(TaskSystem&, int rank)>;

void expect_plain_hits_of_ranks(int size, Variant variant, const Problem& problem, const MakeRankWorker& make) {
  StandInJob::run(size, [&](Ranks& ranks) {
    TaskSystem tasks({.variant = variant, .threads = 1});
    const int rank = ranks.placement().rank;
    Workers workers{make(tasks, rank)};
    if (rank != 0) return serve_rank_zero(ranks, [&](Version) { return workers; });
    OtherRanks others(ranks);
    others.start(problem, workers.front().searcher->version());
    EXPECT_EQ(batched_hits(workers, problem, &others), plain_hits(problem, whole(problem))) << to_string(variant);
    others.finish();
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
    std::atomic<int> taken = 0;
    expect_plain_hits_of_ranks(3, Variant::sleep, sparse_problem(), [&](TaskSystem& tasks, int rank) {
      return gated_worker(tasks, Version::pruned, [&, rank] {
        if (rank != slow_rank) ++taken;
        const auto hold = [&](std::size_t) {
          while (taken < 80) pause_between_polls();
        };
        return tasks.launch(rank == slow_rank ? 1 : 0, hold);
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

TEST(SearchSharing, ARankThatFailsHalfwayEndsTheJobAndLeavesNoFile) {
  const ScratchFolder folder;
  const workloads::Arguments arguments =
      arguments_with_defaults(command_options(), {{"--output", folder.path("out.txt")}});
  for (const int failing : {0, 2}) {
    StandInJob::run(3, [&](Ranks& ranks) {
      TaskSystem tasks({.variant = Variant::sleep, .threads = 1});
      const int rank = ranks.placement().rank;
      const auto gate = [&, batches = 0]() mutable {
        const bool fails = rank == failing && ++batches == 2;
        return tasks.launch(fails ? 1 : 0, [](std::size_t) { throw std::runtime_error("a fault"); });
      };
      std::ostringstream out;
      const auto run = [&] {
        workloads::search::run_command(arguments, {tasks}, out, &ranks, [&](Version version, Capacity) {
          return Workers{gated_worker(tasks, version, gate)};
        });
      };
      if (rank == 0) {
        EXPECT_THAT(run, ThrowsMessage<std::runtime_error>(failing == 0 ? "a fault" : "rank 2: a fault"));
      } else {
        run();
      }
      EXPECT_EQ(out.str(), "");
      EXPECT_NO_THROW(tasks.sync());
    });
    EXPECT_EQ(folder.file_count(), 0);
  }
}

TEST(SearchSharing, EachRankTakesItsShareOfTheCores) {
  const auto share = [](int ranks, std::size_t cpus, int users, std::size_t usable) {
    return share_of_cores({.local_size = ranks, .cpu_users = std::vector(cpus, users)}, usable);
  };
  EXPECT_EQ(share(3, 6, 3, 6), 2) << "unbound";
  EXPECT_EQ(share(4, 8, 2, 8), 4) << "two ranks to a socket";
  EXPECT_EQ(share(2, 1, 1, 1), 1) << "a core each";
  EXPECT_EQ(share(4, 128, 4, 16), 4) << "a quota";
  EXPECT_EQ(share(3, 2, 3, 2), 1) << "more ranks than cores";

  Options options{.threads = 7, .trace = "out/t.json"};
  fit_options_to_rank({.rank = 2, .cpu_users = {1, 1}}, options, 2);
  EXPECT_EQ(options.threads, 7);
  EXPECT_EQ(options.trace, "out/t.rank2.json");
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
