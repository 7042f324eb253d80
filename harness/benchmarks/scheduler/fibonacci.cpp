#include "benchmarks/scheduler/program.hpp"

#include <algorithm>
#include <array>

namespace weft::workloads::scheduler {
namespace {

[[gnu::noinline]] std::uint64_t by_recursion(std::uint64_t n) {
  asm volatile("");  // Else the optimiser sees a pure function, and may share results between calls.
  return n < 2 ? n : by_recursion(n - 1) + by_recursion(n - 2);
}

std::uint64_t by_iteration(std::uint64_t n) {
  std::uint64_t current = 0;
  for (std::uint64_t next = 1; n > 0; --n) current = std::exchange(next, current + next);
  return current;
}

struct Recursion {
  const std::uint64_t* n;
  std::span<std::uint64_t> results;

  void operator()(std::size_t task) const { results[task] = by_recursion(*n); }
};

class RecursiveFibonacci final : public Program {
 public:
  explicit RecursiveFibonacci(const Scale& scale)
      : n_(scale.work), results_(scale.launches * tasks), launches_(scale.launches) {
    for (std::size_t launch = 0; launch < scale.launches; ++launch) {
      launches_[launch] = {&n_, std::span(results_).subspan(launch * tasks, tasks)};
      add({"fibonacci", tasks, TaskBody::of(launches_[launch]), {std::span(&n_, 1)}, launches_[launch].results});
    }
  }

  void poison() override { std::ranges::fill(results_, ~std::uint64_t{0}); }

  std::optional<std::string> check() override {
    const std::uint64_t expected = by_iteration(n_);
    for (std::size_t i = 0; i < results_.size(); ++i) {
      if (results_[i] != expected) return mismatch("result", i, results_[i], expected);
    }
    return std::nullopt;
  }

 private:
  static constexpr std::size_t tasks = 256;

  std::uint64_t n_;
  std::vector<std::uint64_t> results_;
  std::vector<Recursion> launches_;
};

struct Sum {
  std::span<const std::uint64_t> terms;
  std::uint64_t total = 0;

  void operator()(std::size_t /*task*/) {
    total = 0;
    for (const std::uint64_t term : terms) total += term;
  }
};

/// Two long tasks, while the other threads have nothing to do. Each launch reads what the one before it wrote.
class SpinBetweenRunCalls final : public Program {
 public:
  explicit SpinBetweenRunCalls(const Scale& scale) : n_(scale.work) {
    add_to_chain({"choose n", 1, TaskBody::of(choice_), {choice_.terms}, std::span(&choice_.total, 1)});
    add_to_chain({"fibonacci", results_.size(), TaskBody::of(recursion_), {std::span(recursion_.n, 1)}, results_});
    add_to_chain({"add results", 1, TaskBody::of(sum_), {sum_.terms}, std::span(&sum_.total, 1)});
  }

  void poison() override {
    choice_.total = sum_.total = 0;
    results_ = {};
  }

  std::optional<std::string> check() override {
    const std::uint64_t expected = results_.size() * by_iteration(n_);
    if (sum_.total != expected) return mismatch("the sum of two results for", n_, sum_.total, expected);
    return std::nullopt;
  }

 private:
  std::uint64_t n_;
  std::array<std::uint64_t, 2> results_{};
  Sum choice_{{&n_, 1}};
  Recursion recursion_{&choice_.total, results_};
  Sum sum_{results_};
};

}  // namespace

std::unique_ptr<Program> recursive_fibonacci(const Scale& scale) { return std::make_unique<RecursiveFibonacci>(scale); }
std::unique_ptr<Program> spin_between_run_calls(const Scale& scale) {
  return std::make_unique<SpinBetweenRunCalls>(scale);
}

}  // namespace weft::workloads::scheduler
