#pragma once

#include "graph/node_pool.hpp"
#include "support/thrown.hpp"
#include "support/variants.hpp"

#include <weft/weft.hpp>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

namespace weft::testing {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
inline constexpr bool sanitized = true;
#else
inline constexpr bool sanitized = false;
#endif

/// A sanitizer finds what it can at a fraction of the size.
constexpr std::size_t scaled(std::size_t count) { return sanitized ? count / 50 : count; }

inline std::size_t from_environment(const char* variable, std::size_t fallback) {
  const char* text = std::getenv(variable);
  return text != nullptr ? std::stoul(text) : fallback;
}

inline constexpr auto nothing = [](std::size_t) {};

struct Boom : std::runtime_error {
  explicit Boom(const std::string& what = "boom") : std::runtime_error(what) {}
};
inline constexpr auto explode = [](std::size_t) { throw Boom(); };

/// Waits outside weft, so it never helps. The test's timeout ends it if the condition never holds.
template <class Condition>
void await(Condition holds) {
  while (!holds()) std::this_thread::yield();
}

/// Keeps one worker in a task until `end`, or for a scope.
class Errand {
 public:
  explicit Errand(TaskSystem& tasks) : tasks_(tasks) {
    launch_ = tasks.launch(1, [this](std::size_t) {
      is_away_ = true;
      await([&] { return !is_away_; });
    });
    await([&] { return is_away_.load(); });
  }
  Errand(const Errand&) = delete;
  Errand& operator=(const Errand&) = delete;
  ~Errand() {
    end();
    tasks_.wait(launch_);
  }

  void end() noexcept { is_away_ = false; }

 private:
  TaskSystem& tasks_;
  std::atomic<bool> is_away_{false};
  Launch launch_;
};

/// Collects a TaskSystem's log.
class LogBook {
 public:
  [[nodiscard]] std::function<void(LogLevel, std::string_view)> callback() {
    return [this](LogLevel, std::string_view message) {
      const std::scoped_lock lock(mutex_);
      text_.append(message).append("\n");
    };
  }
  [[nodiscard]] bool empty() {
    const std::scoped_lock lock(mutex_);
    return text_.empty();
  }
  [[nodiscard]] std::string take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(text_, {});
  }

 private:
  std::mutex mutex_;
  std::string text_;
};

/// An executor that stands for another runtime's threads. They last as long as the process.
[[nodiscard]] std::function<void(std::function<void()>)> host_executor();

using Configuration = std::tuple<Variant, int>;

/// Runs a test under one variant and thread count. It fails one that leaks a launch or logs what it does not take.
class SystemTest : public ::testing::TestWithParam<Configuration> {
 protected:
  SystemTest() { tasks_ = &system_.emplace(options()); }

  void TearDown() override {
    destroy();
    EXPECT_EQ(log_book.take(), "");
    EXPECT_EQ(detail::nodes_in_use(), nodes_before_);
  }

  [[nodiscard]] static Variant variant() { return std::get<0>(GetParam()); }
  [[nodiscard]] static std::size_t threads() { return static_cast<std::size_t>(std::get<1>(GetParam())); }
  [[nodiscard]] Options options() {
    return {.variant = variant(),
            .threads = threads(),
            .log_level = LogLevel::warn,
            .log_callback = log_book.callback(),
            .executor = from_environment("WEFT_TEST_BORROWS", 0) != 0 ? host_executor() : nullptr};
  }
  /// Valid during `destroy` too, for the tasks that it finishes.
  [[nodiscard]] TaskSystem& tasks() { return *tasks_; }
  void destroy() { system_.reset(); }
  void restart(const Options& others) { tasks_ = &system_.emplace(others); }

  LogBook log_book;

 private:
  std::size_t nodes_before_ = detail::nodes_in_use();
  std::optional<TaskSystem> system_;
  TaskSystem* tasks_ = nullptr;
};

inline std::string configuration_name(const ::testing::TestParamInfo<Configuration>& info) {
  return std::string(to_string(std::get<0>(info.param))) + "_" + std::to_string(std::get<1>(info.param));
}

inline constexpr std::array threaded_variants{Variant::spawn, Variant::spin, Variant::sleep};
inline constexpr std::array pool_variants{Variant::spin, Variant::sleep};

}  // namespace weft::testing

/// Runs `Suite` under each of `variants`, at each of the thread counts that follow.
#define WEFT_RUN_UNDER(Suite, variants, ...)                                                                           \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Combine(::testing::ValuesIn(variants), ::testing::Values(__VA_ARGS__)), \
                           ::weft::testing::configuration_name)
