// Several threads build random graphs that reach into each other, and wait, join, reduce, throw, cancel and sync at
// random. WEFT_STRESS_GRAPHS sets the graphs per configuration and WEFT_STRESS_SEED the seed. A build with WEFT_JITTER
// or a sanitizer also delays threads at each step of the runtime's protocols.

#include "platform/jitter.hpp"
#include "runtime/fixture.hpp"
#include "runtime/stand_in_gpu.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <numeric>
#include <random>

namespace weft::testing {
namespace {

/// A launch and what its tasks did. `calls` is plain, so that ThreadSanitizer sees a missing edge.
struct Record {
  Launch launch;
  std::vector<int> calls;
  bool throws = false;
  std::atomic<bool> was_cancelled{false};
  std::atomic<bool> closure_is_gone{false};
};
using Records = std::vector<std::shared_ptr<Record>>;

bool ran_once(const Record& record) {
  return std::ranges::all_of(record.calls, [](int calls) { return calls == 1; });
}

/// Recent launches of all threads.
class Exchange {
 public:
  std::shared_ptr<Record> swap(std::size_t slot, std::shared_ptr<Record> record) {
    const std::scoped_lock lock(mutex_);
    return std::exchange(records_.at(slot % records_.size()), std::move(record));
  }

 private:
  std::mutex mutex_;
  std::array<std::shared_ptr<Record>, 4> records_;
};

class Builder {
 public:
  Builder(TaskSystem& tasks, StandInGpu& gpu, Exchange& exchange, std::size_t seed)
      : tasks_(tasks), gpu_(gpu), exchange_(exchange), random_(seed) {}

  void build_and_check() {
    records_.clear();
    inputs_.clear();
    for (std::size_t launches = 1 + below(16); launches != 0; --launches) add();
    // Before any wait, since other threads' launches may depend on them.
    for (const Event& event : std::exchange(events_, {})) {
      if (one_in(12)) {
        event.fail(Boom());
      } else if (one_in(3)) {
        tasks_.launch(1, [event](std::size_t) { event.set(); });
      } else {
        event.set();
      }
    }
    if (one_in(4)) nest(tasks_, 1 + below(7));
    if (one_in(3)) sync_and_check();
    for (std::size_t i = below(records_.size()), left = records_.size(); left != 0;
         --left, i = (i + 1) % records_.size()) {
      wait_and_check(*records_[i], inputs_[i]);
    }
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

  void add() {
    Records inputs;
    for (std::size_t edges = records_.empty() ? 0 : below(6); edges != 0; --edges) {
      inputs.push_back(records_[below(records_.size())]);
    }
    if (auto foreign = one_in(6) ? exchange_.swap(random_(), nullptr) : nullptr) inputs.push_back(std::move(foreign));
    LaunchOptions options{.priority = one_in(5) ? static_cast<Priority>(below(3)) : Priority::normal};
    for (const auto& input : inputs) options.after.push_back(input->launch);

    const auto record = std::make_shared<Record>();
    if (one_in(8)) {
      record->launch = events_.emplace_back(tasks_.event(options));
      record->throws = true;
      record->closure_is_gone = true;
    } else {
      record->launch = add_work(record, inputs, options);
    }
    records_.push_back(record);
    inputs_.push_back(std::move(inputs));
    if (one_in(4)) exchange_.swap(random_(), record);
    if (one_in(25)) {
      Record& victim = *records_[below(records_.size())];
      victim.was_cancelled = true;
      tasks_.cancel(victim.launch);
    }
  }

  Launch add_work(const std::shared_ptr<Record>& record, const Records& inputs, const LaunchOptions& options) {
    const bool on_gpu = one_in(10);
    record->calls.resize(on_gpu ? 1 : std::array{0, 1, 1, 1, 2, 3, 9, 70}.at(below(8)));
    record->throws = !on_gpu && one_in(30);
    const std::shared_ptr<void> guard(nullptr, [record](void*) { record->closure_is_gone = true; });
    const auto task = [&tasks = tasks_, record, inputs, guard, nesting = on_gpu ? 0 : below(20)](std::size_t index) {
      for (const auto& input : inputs) EXPECT_TRUE(ran_once(*input)) << "a task ran before its predecessor's";
      if (index == 0) nest(tasks, nesting);
      ++record->calls.at(index);
      if (record->throws && index == record->calls.size() / 2) throw Boom();
    };
    return on_gpu ? gpu_.kernel([task] { task(0); }, options) : tasks_.launch(record->calls.size(), task, options);
  }

  static void nest(TaskSystem& tasks, std::size_t how) {
    std::array<int, 5> calls{};
    const auto call = [&](std::size_t i) { ++calls.at(i); };
    if (how == 1) {
      tasks.run(calls.size(), call);
      EXPECT_THAT(calls, Each(1));
    } else if (how == 2) {
      tasks.wait(tasks.launch(calls.size(), call, {.after = {tasks.launch(calls.size(), call)}}));
      EXPECT_THAT(calls, Each(2));
    } else if (how == 3) {
      tasks.launch(2, nothing);
    } else if (how == 4) {
      EXPECT_EQ(count_leaves(tasks, 4), 16);
    } else if (how == 5) {
      const auto fail_last = [&](std::size_t i) { i == 2 ? throw Boom() : call(i); };
      EXPECT_THROW(tasks.join([&] { call(4); }, [&] { tasks.run(3, fail_last); }, [&] { call(3); }), Boom);
      EXPECT_THAT(calls, Each(::testing::Le(1)));
    } else if (how == 6) {
      const auto sum = [](Range range) { return std::accumulate(range.begin(), range.end(), std::size_t{0}); };
      EXPECT_EQ(tasks.reduce(blocks(300), std::size_t{0}, sum, std::plus()), 300 * 299 / 2);
    } else if (how == 7) {
      const auto call_row = [&](Range ys, Range xs) { calls.at(ys.first) += static_cast<int>(xs.size()); };
      tasks.join([&] { tasks.wait(tasks.launch(tiles(calls.size(), 2, 1, 2), call_row)); },
                 [&] { count_leaves(tasks, 2); });
      EXPECT_THAT(calls, Each(2));
    }
  }

  static int count_leaves(TaskSystem& tasks, int depth) {
    if (depth == 0) return 1;
    const auto half = [&] { return count_leaves(tasks, depth - 1); };
    const auto [left, right] = tasks.join(half, half);
    return left + right;
  }

  void sync_and_check() {
    static_cast<void>(thrown<std::runtime_error>([&] { tasks_.sync(); }));
    for (const auto& record : records_) {
      if (!record->calls.empty()) {
        EXPECT_NE(record->launch.status(), Status::pending) << "sync returned early";
      }
    }
  }

  void wait_and_check(const Record& record, const Records& inputs) {
    bool threw = false;
    try {
      tasks_.wait(record.launch);
    } catch (const Deadlock& deadlock) {
      FAIL() << deadlock.what();
    } catch (const std::runtime_error&) {
      threw = true;
    }
    const auto inputs_with = [&](Status status) {
      return static_cast<std::size_t>(
          std::ranges::count(inputs, status, [](auto& input) { return input->launch.status(); }));
    };
    const Status status = record.launch.status();
    const bool inputs_are_done = inputs_with(Status::done) == inputs.size();
    ASSERT_EQ(threw, status != Status::done);
    ASSERT_TRUE(record.closure_is_gone);
    ASSERT_EQ(inputs_with(Status::pending), 0);
    ASSERT_THAT(record.calls, Each(::testing::Le(inputs_are_done ? 1 : 0)));
    const bool is_explained = (status == Status::done && inputs_are_done && ran_once(record)) ||
                              (status == Status::failed && record.throws) ||
                              (status == Status::skipped && !inputs_are_done) ||
                              (status == Status::cancelled && record.was_cancelled);
    ASSERT_TRUE(is_explained) << "status " << static_cast<int>(status);
  }

  TaskSystem& tasks_;
  StandInGpu& gpu_;
  Exchange& exchange_;
  std::mt19937_64 random_;
  Records records_;
  std::vector<Records> inputs_;
  std::vector<Event> events_;
};

class Stress : public SystemTest {};
WEFT_RUN_UNDER(Stress, all_variants, 1, 2, 8, 16);

TEST_P(Stress, KeepsTheContract) {
  constexpr std::size_t builders = 4;
  const std::size_t graphs = from_environment("WEFT_STRESS_GRAPHS", sanitized ? 400 : 1200);
  const std::size_t seed = from_environment("WEFT_STRESS_SEED", 1);
  destroy();
  detail::set_jitter(true);
  // With no spinning, every wake-up goes through the sleep protocol.
  for (const int spin_us : {0, 20}) {
    Options settings = options();
    settings.spin = std::chrono::microseconds(spin_us);
    settings.log_level = LogLevel::off;  // A sync logs the failures of other threads' graphs.
    TaskSystem system(settings);
    StandInGpu gpu(system);
    Exchange exchange;
    std::array<std::jthread, builders> running;
    for (std::size_t thread = 0; thread < builders; ++thread) {
      running.at(thread) = std::jthread([&, thread] {
        Builder builder(system, gpu, exchange, (seed * builders + thread) * 100 + spin_us);
        for (std::size_t graph = 0; graph < graphs / builders / 2 && !HasFailure(); ++graph) builder.build_and_check();
      });
    }
  }
  detail::set_jitter(false);
}

}  // namespace
}  // namespace weft::testing
