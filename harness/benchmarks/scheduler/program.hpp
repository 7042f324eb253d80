#pragma once

#include "benchmarks/scheduler/task_body.hpp"

#include <weft/launch_options.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weft::workloads::scheduler {

/// One launch of a Program.
struct Step {
  const char* name;
  std::size_t tasks;
  TaskBody body;
  std::vector<Region> reads;
  Region writes;
  std::vector<std::size_t> after{};  ///< The earlier steps that it depends on.
};

/// A scheduler test, described once for weft and for every reference: launches, and the data they work on.
class Program {
 public:
  Program() = default;
  Program(const Program&) = delete;  // The bodies point into it.
  Program& operator=(const Program&) = delete;
  virtual ~Program() = default;

  [[nodiscard]] std::span<const Step> steps() const noexcept { return steps_; }

  /// Comes before every run, outside its time.
  virtual void rewind() {}
  virtual void poison() = 0;
  /// What is wrong with the output, if anything.
  [[nodiscard]] virtual std::optional<std::string> check() = 0;

 protected:
  /// Returns the step's index.
  std::size_t add(Step step) {
    steps_.push_back(std::move(step));
    return steps_.size() - 1;
  }

  /// Adds a step that depends on the one before it, if there is one.
  void add_to_chain(Step step) {
    if (!steps_.empty()) step.after = {steps_.size() - 1};
    add(std::move(step));
  }

 private:
  std::vector<Step> steps_;
};

/// Such as "element 3 is 7, not 8".
template <class Number>
[[nodiscard]] std::string mismatch(const std::string& what, std::size_t index, Number found, Number expected) {
  return what + " " + std::to_string(index) + " is " + std::to_string(found) + ", not " + std::to_string(expected);
}

/// How large a Program is. Each maker below says what `work` means to it.
struct Scale {
  std::size_t launches;  ///< Without those that only add up the others' results.
  std::size_t work;
  std::uint64_t seed = 1;
};

/// `work` integers, a multiple of 64, go back and forth between two buffers.
[[nodiscard]] std::unique_ptr<Program> ping_pong_copy(const Scale& scale);
[[nodiscard]] std::unique_ptr<Program> ping_pong_equal(const Scale& scale);
[[nodiscard]] std::unique_ptr<Program> ping_pong_unequal(const Scale& scale);

/// Tasks compute Fibonacci number `work`.
[[nodiscard]] std::unique_ptr<Program> recursive_fibonacci(const Scale& scale);
[[nodiscard]] std::unique_ptr<Program> spin_between_run_calls(const Scale& scale);

/// A launch has `work` outputs.
[[nodiscard]] std::unique_ptr<Program> math_chain(const Scale& scale);
[[nodiscard]] std::unique_ptr<Program> math_independent(const Scale& scale);
[[nodiscard]] std::unique_ptr<Program> math_fan_in(const Scale& scale);
[[nodiscard]] std::unique_ptr<Program> math_reduction_tree(const Scale& scale);

/// The image is `work` pixels wide, and three quarters of that high.
[[nodiscard]] std::unique_ptr<Program> mandelbrot(const Scale& scale);

/// Every task checks that the launches it depends on have finished. The random graph has `work` distinct edges.
[[nodiscard]] std::unique_ptr<Program> strict_diamond(const Scale& scale);
[[nodiscard]] std::unique_ptr<Program> strict_random_graph(const Scale& scale);

}  // namespace weft::workloads::scheduler
