#pragma once

// A benchmark is one function: it takes what it needs from a Fixture, and returns its Parts. All that a Fixture gives
// is a span or a pointer, which the parts capture by value.

#include "interface/test.hpp"
#include "support/cpu_peer.hpp"
#include "support/free_memory.hpp"
#include "support/launch_and_sync.hpp"
#include "support/timing.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace weft::workloads {

/// What is wrong with an output, if anything.
using Fault = std::optional<std::string>;

/// The members of a Benchmark, whose comments hold here too.
struct Parts {
  std::function<void(Context&)> poison{};  ///< Of what the fixture's outputs do not cover.
  std::function<Sample(Context&)> run;
  std::function<Fault(Context&)> check;
  std::function<std::vector<Reference>(const CpuPeer&)> on_peer{};  ///< The references that follow the variant.
  std::vector<Reference> references{};                              ///< Those that do not.
  std::vector<Reference> limits{};
  Work work{};
};

/// Lasts while a benchmark is set up. What it gives lasts as long as the benchmark.
class Fixture {
 public:
  Fixture(const Case& input, Context& context) : wanted(input), tasks(context.tasks) {}
  Fixture(const Fixture&) = delete;
  Fixture& operator=(const Fixture&) = delete;

  /// It may refer to what was made before it.
  template <class T, class... Values>
  [[nodiscard]] T* make(Values&&... values) {
    struct Link {
      std::shared_ptr<void> earlier;
      T value;
    };
    const std::shared_ptr<Link> link(new Link{kept_, T(std::forward<Values>(values)...)});
    kept_ = link;
    return &link->value;
  }

  template <class T>
  [[nodiscard]] T* keep(T value) {
    return make<T>(std::move(value));
  }

  /// Pageable memory that starts on a cache line. It is not initialised, so whoever first writes a page places it.
  template <class T>
  [[nodiscard]] std::span<T> array(std::size_t size) {
    return {static_cast<T*>(allocate(size, sizeof(T))), size};
  }

  /// An array of `element(i)`, which tasks fill.
  template <class Element>
  [[nodiscard]] auto input(std::size_t size, Element element) {
    const auto values = array<decltype(element(size))>(size);
    tasks.run(size, [=](std::size_t i) { values[i] = element(i); }, {.name = "fill", .writes = {values}});
    return values;
  }

  template <class T>
  [[nodiscard]] std::span<T> output(std::size_t size) {
    const std::span<T> values = array<T>(size);
    add_output(std::as_writable_bytes(values));
    return values;
  }

  /// Poisoning sets every bit of an output, which as floats is NaN.
  void add_output(std::span<std::byte> bytes);

  /// The name of the reference that wrote the output last, for a check that allows it more. Empty after weft's run.
  [[nodiscard]] const std::string* last_reference() const { return last_reference_; }

  [[nodiscard]] std::unique_ptr<Benchmark> assemble(Parts parts);

  const Case& wanted;
  TaskSystem& tasks;

 protected:
  void add_poison(std::function<void(Context&)> poison) { poisons_.push_back(std::move(poison)); }

 private:
  class Assembled;

  [[nodiscard]] void* allocate(std::size_t count, std::size_t item_bytes);

  std::shared_ptr<void> kept_;
  std::string* last_reference_ = make<std::string>();
  std::vector<std::function<void(Context&)>> poisons_;
};

using MakeBenchmark = decltype(Path::make);

/// A `Path::make` that calls `set_up(fixture, values...)`.
template <class AnyFixture, class... Parameters, class... Values>
[[nodiscard]] MakeBenchmark maker(Parts (*set_up)(AnyFixture&, Parameters...), Values... values) {
  return [set_up, ... values = std::move(values)](const Case& wanted, Context& context) {
    AnyFixture fixture(wanted, context);
    return fixture.assemble(set_up(fixture, values...));
  };
}

/// The one for the case's type; with no type, the first.
[[nodiscard]] MakeBenchmark by_type(std::vector<std::pair<std::string_view, MakeBenchmark>> makers);

/// A run that times `launch(context)` and the wait for what it returns. An untimed sync follows, so the launches may
/// borrow freely.
template <class MakeLaunch>
[[nodiscard]] auto timed_launch(MakeLaunch launch) {
  return [launch](Context& context) {
    Sample sample;
    launch_and_sync(context.tasks, [&] { sample.ms = wall_ms([&] { context.tasks.wait(launch(context)); }); });
    return sample;
  };
}

/// A reference that times all of `work()` by the wall clock.
template <class Work>
[[nodiscard]] Reference wall_reference(std::string name, Work work) {
  return {std::move(name), [work = std::move(work)] { return Sample{wall_ms(work)}; }};
}

}  // namespace weft::workloads
