// Every rank runs each test, so none may leave early.

#include "mpi/ring.hpp"
#include "support/scratch_folder.hpp"
#include "support/variants.hpp"

#include <weft/weft.hpp>

#include <gmock/gmock.h>
#include <sys/mman.h>

#include <array>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

namespace weft::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using One = std::array<int, 1>;

class Messages : public ::testing::TestWithParam<Variant>, public Ring {
 protected:
  Messages() : Ring({.variant = GetParam(), .threads = 2, .log_level = LogLevel::error}) {}
};

INSTANTIATE_TEST_SUITE_P(Each, Messages, ::testing::ValuesIn(all_variants),
                         [](const auto& named) { return std::string(to_string(named.param)); });

TEST_P(Messages, KeepTheOrderOfTheirCallsWhateverIsReadyFirst) {
  constexpr std::size_t count = 100;
  std::vector<int> out(count), in(count, -1), sums(count);
  std::iota(out.begin(), out.end(), 1000 * rank);
  std::vector<Event> gates;
  const auto gated = [&] { return LaunchOptions{.after = {gates.emplace_back(tasks.event())}}; };
  for (std::size_t i = 0; i < count; ++i) {
    const int tag = static_cast<int>(i % 3);
    world.send(std::span(out).subspan(i, 1), next, tag, gated());
    world.receive(std::span(in).subspan(i, 1), previous, tag, gated());
    if (i >= 10) continue;
    const auto add = [&, i](MPI_Comm c, MPI_Request* r) {
      MPI_Iallreduce(&out[i], &sums[i], 1, MPI_INT, MPI_SUM, c, r);
    };
    world.launch(add, gated());
  }
  std::ranges::shuffle(gates, std::mt19937(rank));
  tasks.run(gates.size(), [&](std::size_t i) { gates[i].set(); });
  tasks.sync();
  for (int i = 0; std::cmp_less(i, count); ++i) EXPECT_EQ(in[i], 1000 * previous + i);
  for (int i = 0, n = world.size(); i < 10; ++i) EXPECT_EQ(sums[i], n * i + 1000 * n * (n - 1) / 2);
}

TEST_P(Messages, ThatWereCancelledTakeNoPartInLaterOnes) {
  const std::array<int, 3> values{1, 2, 3};
  const auto send_to_self = [&](std::size_t index, const LaunchOptions& options) {
    return world.send(std::span(values).subspan(index, 1), rank, 5, options);
  };
  for (int round = 0; round < 100; ++round) {
    One stale{};
    One got{};
    const Event gate = tasks.event();
    const Launch receive = world.receive(stale, rank, 5);
    const Launch sends = tasks.group([&] {
      send_to_self(0, {.after = {gate}});
      send_to_self(1, {});
    });
    tasks.cancel(sends);
    tasks.cancel(receive);
    send_to_self(2, {});
    world.receive(got, rank, 5, {.timeout = 20s});
    gate.set();
    EXPECT_THROW(tasks.wait(sends), Cancelled);
    EXPECT_THROW(tasks.wait(receive), Cancelled);
    EXPECT_NO_THROW(tasks.sync());
    EXPECT_EQ(std::pair(stale[0], got[0]), std::pair(0, 3));
  }
}

TEST_P(Messages, AreOrderedInAFlowByTheirOwnRegions) {
  for (const std::size_t size : {1, 100'000, 1'200'000}) {
    std::vector<int> out(size, rank), in(size);
    const auto add_one = [&](Range range) {
      for (const std::size_t i : range) out[i] = in[i] + 1;
    };
    tasks.wait(tasks.flow([&] {
      for (int round = 0; round < world.size(); ++round) {
        world.send(out, next, 0);
        world.receive(in, previous, 0);
        tasks.launch(blocks(size), add_one, {.reads = {in}, .writes = {out}});
      }
    }));
    EXPECT_EQ(std::ranges::count(out, rank + world.size()), size);
  }
}

TEST_P(Messages, HoldNoWorker) {
  std::vector<int> in(20), out(20, rank + 1);
  const auto relay = [&](std::size_t i) { tasks.wait(world.receive(std::span(in).subspan(i, 1), previous, 0)); };
  const Launch waiting = tasks.launch(in.size(), relay);
  tasks.launch(out.size(), [&](std::size_t i) { world.send(std::span(out).subspan(i, 1), next, 0); });
  tasks.sync();
  EXPECT_EQ(waiting.status(), Status::done);
  EXPECT_THAT(in, Each(previous + 1));
}

TEST_P(Messages, ACancelledReceiveLeavesItsBufferAndTheMessage) {
  One out{rank + 1}, dropped{}, kept{};
  const Event never = tasks.event();
  const Launch posted = world.receive(dropped, previous, 0);
  const Launch unready = world.receive(dropped, previous, 0, {.after = {never}});
  const Launch behind = world.receive(dropped, previous, 0);
  const Launch group = tasks.group([&] { world.receive(dropped, previous, 0); });
  const Launch got = world.receive(kept, previous, 0);
  for (const Launch& launch : {posted, behind, group}) {
    tasks.cancel(launch);
    EXPECT_THROW(tasks.wait(launch), Cancelled);
  }
  tasks.cancel(unready);
  barrier();
  tasks.wait(world.send(out, next, 0));
  tasks.wait(got);
  never.set();
  EXPECT_THROW(tasks.wait(unready), Cancelled);
  EXPECT_THAT(dropped, ElementsAre(0));
  EXPECT_THAT(kept, ElementsAre(previous + 1));
}

TEST_P(Messages, ACancelThatRacesWithTheMessageLosesNothing) {
  for (int i = 1; i <= 100; ++i) {
    One out{i}, in{};
    const Launch got = world.receive(in, previous, 0);
    const Launch sent = world.send(out, next, 0);
    tasks.cancel(got);
    tasks.wait(tasks.ended(got));
    if (got.status() == Status::cancelled) {
      EXPECT_EQ(in[0], 0);
      tasks.wait(world.receive(in, previous, 0));
    }
    tasks.wait(sent);
    EXPECT_EQ(in[0], i);
  }
}

TEST_P(Messages, TimeOutWithThePeerAndTheTag) {
  One in{};
  const Launch got = world.receive(in, previous, 5, {.name = "late", .timeout = 5ms});
  EXPECT_THAT([&] { tasks.wait(got); },
              ThrowsMessage<TimedOut>(AllOf(HasSubstr("message 'late' ("),
                                            HasSubstr("from rank " + std::to_string(previous) + " with tag 5"))));
}

TEST_P(Messages, FailWithErrorsOfMpiAndOfTheCallback) {
  std::array<int, 2> out{};
  One in{};
  if (world.size() > 1) {  // Open MPI cuts a message to the same rank short, and reports nothing.
    const Launch got = world.receive(in, previous, 0, {.name = "short"});
    tasks.wait(world.send(out, next, 0));
    EXPECT_THAT([&] { tasks.wait(got); },
                ThrowsMessage<mpi::Error>(AllOf(HasSubstr("'short'"), HasSubstr("TRUNCATE"))));
  }
  const auto bad_root = [&](MPI_Comm c, MPI_Request* r) { MPI_Ibcast(in.data(), 1, MPI_INT, 99, c, r); };
  EXPECT_THAT([&] { tasks.wait(world.launch(bad_root)); }, ThrowsMessage<mpi::Error>(HasSubstr("MPI_ERR_ROOT")));

  const auto owned = std::make_shared<int>();
  const Launch thrown = world.launch([owned](MPI_Comm, MPI_Request*) { throw std::range_error("mine"); });
  const Launch skipped = world.send(out, next, 1, {.after = {thrown}});
  EXPECT_THROW(tasks.wait(skipped), std::range_error);
  EXPECT_EQ(skipped.status(), Status::skipped);
  EXPECT_EQ(owned.use_count(), 1);
  barrier();
}

TEST(Communicator, TakesMpisSpecialPeersAndRefusesOthers) {
  Ring ring;
  One out{4}, in{};
  ring.world.send(out, MPI_PROC_NULL, 0);
  ring.world.receive(in, MPI_PROC_NULL, 0);
  ring.world.send(out, ring.next, 9);
  ring.world.receive(in, MPI_ANY_SOURCE, MPI_ANY_TAG);
  ring.tasks.sync();
  EXPECT_EQ(in, out);
  using Refusal = std::invalid_argument;
  EXPECT_THAT([&] { ring.world.send(out, 99, 0); }, ThrowsMessage<Refusal>(HasSubstr("no rank 99")));
  EXPECT_THAT([&] { ring.world.send(out, 0, MPI_ANY_TAG); }, ThrowsMessage<Refusal>(HasSubstr("a tag must be")));
  EXPECT_THROW(mpi::Communicator(ring.tasks, MPI_COMM_NULL), Refusal);
  EXPECT_THAT([&] { return ring.tasks.record([&] { ring.world.send(out, 0, 0); }); },
              ThrowsMessage<std::logic_error>(HasSubstr("cannot be recorded")));
}

TEST(Communicator, ShowsInTheTraceAndTheDependencyCheck) {
  const ScratchFolder folder;
  {
    Ring ring({.threads = 2, .log_level = LogLevel::off, .check_deps = true, .trace = folder.path("trace.json")});
    One out{}, in{};
    const Launch sent = ring.world.send(out, ring.next, 3);
    ring.tasks.wait(ring.tasks.launch(1, [](std::size_t) {}, {.after = {sent}, .writes = {out}}));
    EXPECT_EQ(ring.tasks.missing_edges(), 0);
    ring.world.receive(in, ring.previous, 3, {.name = "halo"});
    ring.tasks.launch(1, [](std::size_t) {}, {.reads = {in}});
    ring.tasks.sync();
    EXPECT_EQ(ring.tasks.missing_edges(), 1);
  }
  EXPECT_THAT(folder.read("trace.json"),
              AllOf(::testing::ContainsRegex(R"("ph":"b".*"name":"halo".*a receive from rank . with tag 3)"),
                    ::testing::ContainsRegex(R"("ph":"e".*"name":"halo")")));
}

// Both sides map one small piece of memory again and again, with a page of their own at the end.
TEST(Communicator, SendsMoreThanAnIntCanCount) {
  Ring ring;
  if (ring.world.size() != 2) GTEST_SKIP() << "it is for two ranks";
  constexpr std::size_t piece = std::size_t{4} << 20;
  constexpr std::size_t most = std::size_t{1} << 31;
  constexpr std::size_t size = most + 5;
  constexpr int access = PROT_READ | PROT_WRITE;
  const std::span bytes(
      static_cast<char*>(mmap(nullptr, size, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)), size);
  const int memory = memfd_create("piece", 0);
  EXPECT_EQ(ftruncate(memory, piece), 0);
  for (std::size_t at = 0; at < most; at += piece) {
    EXPECT_EQ(mmap(&bytes[at], piece, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE, memory, 0), &bytes[at]);
  }
  if (ring.rank == 0) {
    std::ranges::fill(bytes.first(piece), 'a');
    std::ranges::copy(std::string_view("tail!"), &bytes[most]);
  }
  ring.tasks.wait(ring.rank == 0 ? ring.world.send(bytes, 1, 0) : ring.world.receive(bytes, 0, 0));
  EXPECT_EQ(std::string_view(&bytes[most - 2], 7), "aatail!");
  munmap(bytes.data(), size);
  close(memory);
}

}  // namespace
}  // namespace weft::testing
