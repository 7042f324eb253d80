// A graph file that is a pipe. Whatever its reader does, the report comes out.

#include "runtime/fixture.hpp"
#include "support/scratch_folder.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

namespace weft::testing {
namespace {

class GraphPipe : public ::testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(mkfifo(path.c_str(), 0600), 0); }
  void TearDown() override { close_reader(); }

  /// Leaves the pipe with room for one page, which is far less than the graph.
  void open_reader() {
    reader = open(path.c_str(), O_RDONLY | O_NONBLOCK);
    EXPECT_GT(fcntl(reader, F_SETPIPE_SZ, 1), 0);
  }
  void await_data() const {
    pollfd data{.fd = reader, .events = POLLIN, .revents = 0};
    await([&] { return poll(&data, 1, -1) == 1; });
  }
  void close_reader() {
    if (reader >= 0) close(std::exchange(reader, -1));
  }

  /// Expects a report on a long chain, and returns what was logged.
  std::string log_of_report() {
    LogBook log_book;
    TaskSystem tasks(
        {.threads = 2, .log_level = LogLevel::warn, .log_callback = log_book.callback(), .graph_file = path});
    const Event gate = tasks.event({.name = "gate"});
    Launch last = gate;
    for (int i = 0; i < 1000; ++i) last = tasks.launch(0, nothing, {.after = {last}});
    EXPECT_THAT(tasks.report(), HasSubstr("event 'gate'"));
    gate.set();
    return log_book.take();
  }
  void expect_report_without_graph() {
    EXPECT_THAT(log_of_report(),
                HasSubstr("cannot write the graph file '" + path + "', since nothing is reading it in time"));
  }

  ScratchFolder folder;
  std::string path = folder.path("pipe");
  int reader = -1;
};

TEST_F(GraphPipe, WithNoReaderIsLeftOut) { expect_report_without_graph(); }

TEST_F(GraphPipe, WhoseReaderTakesNothingIsGivenUp) {
  open_reader();
  expect_report_without_graph();
}

TEST_F(GraphPipe, WhoseReaderIsSlowIsGivenUp) {
  open_reader();
  const std::jthread dawdler([&](const std::stop_token& stop) {
    std::array<char, 4096> page{};
    while (!stop.stop_requested()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(300));
      [[maybe_unused]] const ssize_t size = read(reader, page.data(), page.size());
    }
  });
  expect_report_without_graph();
}

TEST_F(GraphPipe, WhoseReaderLeavesDoesNotEndTheProcess) {
  sigset_t pipe_signal{};
  sigemptyset(&pipe_signal);
  sigaddset(&pipe_signal, SIGPIPE);
  for (const int how : {SIG_UNBLOCK, SIG_BLOCK}) {
    pthread_sigmask(how, &pipe_signal, nullptr);
    open_reader();
    const std::jthread leaver([&] {
      await_data();
      close_reader();
    });
    expect_report_without_graph();
    pthread_sigmask(SIG_UNBLOCK, &pipe_signal, nullptr);
  }
}

TEST_F(GraphPipe, ThatIsReadGetsTheWholeGraph) {
  open_reader();
  std::string dot;
  std::jthread drainer([&] {
    std::array<char, 512> piece{};
    for (ssize_t size = 1; size > 0;) {
      await_data();
      size = read(reader, piece.data(), piece.size());
      dot.append(piece.data(), std::max<ssize_t>(size, 0));
    }
  });
  EXPECT_EQ(log_of_report(), "");
  drainer.join();
  EXPECT_THAT(dot, AllOf(::testing::StartsWith("digraph pending {"), ::testing::EndsWith("\n}\n")));
  EXPECT_GT(std::ranges::count(dot, '\n'), 1000);
}

}  // namespace
}  // namespace weft::testing
