// Very long chains on small stacks, and very wide launches.

#include "runtime/fixture.hpp"

#include <pthread.h>

#include <functional>
#include <memory>

namespace weft::testing {
namespace {

/// Runs `body` on a thread with a stack of `size`, which the threads that it starts get too.
void on_stacks_of(std::size_t size, const std::function<void()>& body) {
  pthread_attr_t usual;
  pthread_attr_t small;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, size);
  ASSERT_EQ(pthread_setattr_default_np(&small), 0);
  std::jthread(body).join();
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&usual);
  pthread_attr_destroy(&small);
}

void on_small_stacks(const std::function<void()>& body) { on_stacks_of(sanitized ? 2 << 20 : 256 << 10, body); }

class Scale : public SystemTest {
 protected:
  /// Builds a chain behind an event, in which each closure holds the handle before it, and lets `end` end the event.
  void expect_chain(const std::function<void(TaskSystem&, const Event&)>& end, Status status, std::size_t calls) {
    on_small_stacks([&] {
      TaskSystem system(options());
      const Event gate = system.event();
      std::size_t ran = 0;
      Launch last = gate;
      for (std::size_t i = 0; i < chain_length; ++i) {
        last = system.launch(1, [&ran, last](std::size_t) { ++ran; }, {.after = {last}});
      }
      end(system, gate);
      static_cast<void>(thrown<std::exception>([&] { system.wait(last); }));
      EXPECT_EQ(last.status(), status);
      EXPECT_EQ(ran, calls);
    });
  }

  static constexpr std::size_t chain_length = scaled(1'000'000);
};
WEFT_RUN_UNDER(Scale, all_variants, 2);

TEST_P(Scale, ALongChainNeedsNoStack) {
  destroy();
  expect_chain([](TaskSystem&, const Event& gate) { gate.set(); }, Status::done, chain_length);
  expect_chain([](TaskSystem&, const Event& gate) { gate.fail(Boom()); }, Status::skipped, 0);
  expect_chain([](TaskSystem& system, const Event& gate) { system.cancel(gate); }, Status::skipped, 0);
}

TEST_P(Scale, AChainOfDestructorsThatFailEventsNeedsNoStack) {
  destroy();
  on_small_stacks([&] {
    TaskSystem system(options());
    const std::exception_ptr error = std::make_exception_ptr(Boom());
    const Event first = system.event();
    Event last = first;
    for (int stage = 0; stage < 5000; ++stage) {
      const Event before = std::exchange(last, system.event());
      std::shared_ptr<void> promise(nullptr, [last, error](void*) { last.fail(error); });
      system.launch(1, [kept = std::move(promise)](std::size_t) {}, {.after = {before}});
    }
    first.fail(error);
    EXPECT_THROW(system.wait(last), Boom);
  });
  EXPECT_THAT(log_book.take(), HasSubstr("more failures"));
}

// Whoever waits for the last runs it, and its wait runs the one before, and so on.
TEST_P(Scale, AChainOfTasksThatEachWaitForTheOneBeforeOutgrowsAnyStack) {
  destroy();
  // ThreadSanitizer cannot follow more than 65,536 calls.
  const std::size_t length = sanitized ? 3000 : variant() == Variant::serial ? 1'000'000 : 100'000;
  on_small_stacks([&] {
    TaskSystem system(options());
    for (const bool fails : {false, true}) {
      const Event gate = system.event();
      std::atomic<std::size_t> ran{0};
      Launch last = system.launch(1, [fails](std::size_t) { fails ? throw Boom() : void(); }, {.after = {gate}});
      for (std::size_t i = 0; i < (fails ? length / 20 : length); ++i) {
        const auto wait_for_last = [&, last](std::size_t) {
          system.wait(last);
          ++ran;
        };
        last = system.launch(1, wait_for_last, {.after = {gate}});
      }
      gate.set();
      if (fails) {
        EXPECT_THROW(system.wait(last), Boom);
      } else {
        system.wait(last);
      }
      EXPECT_EQ(ran, fails ? 0 : length);
    }
  });
}

TEST_P(Scale, RecursionGoesDeepOnEightMebibytes) {
  destroy();
  on_stacks_of(8 << 20, [&] {
    TaskSystem system(options());
    std::atomic<std::size_t> leaves{0};
    const std::function<void(std::size_t)> nest_runs = [&](std::size_t left) {
      if (left != 0) system.run(2, [&](std::size_t i) { i == 0 ? nest_runs(left - 1) : void(++leaves); });
    };
    const std::function<void(std::size_t)> nest_joins = [&](std::size_t left) {
      if (left != 0) system.join([&] { nest_joins(left - 1); }, [&] { ++leaves; });
    };
    nest_runs(scaled(10'000));
    nest_joins(scaled(20'000));
    EXPECT_EQ(leaves, scaled(10'000) + scaled(20'000));
  });
}

TEST_P(Scale, CountsMoreThanTwoToThe32Tasks) {
  if (sanitized) GTEST_SKIP() << "too slow under a sanitizer";
  constexpr std::size_t edge = std::size_t{1} << 32;
  constexpr std::size_t stride = std::size_t{1} << 20;
  std::atomic<std::size_t> sum{0};
  tasks().run(edge + 3, [&](std::size_t i) {
    if (i % stride == 0 || i > edge) sum += i;
  });
  EXPECT_EQ(sum, stride * (4096 * 4097 / 2) + 2 * edge + 3);
}

}  // namespace
}  // namespace weft::testing
