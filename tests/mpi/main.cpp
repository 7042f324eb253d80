// With no scenario named, every rank runs the tests. A scenario is a program that goes wrong, for ranks_test.sh to
// watch.

#include <weft/mpi.hpp>

#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <iostream>
#include <string_view>

namespace {

/// Once every rank has reported its stall, all end.
void end_together(std::chrono::duration<double> /*length*/) {
  MPI_Barrier(MPI_COMM_WORLD);
  std::_Exit(3);
}

void go_wrong(std::string_view scenario) {
  std::array<int, 1> out{};
  std::array<int, 1> in{};
  weft::Options options;
  if (scenario == "receive-first" || scenario == "other-tag") {
    options.stall_after = std::chrono::milliseconds(100);
    options.stall_callback = end_together;
  }
  weft::TaskSystem tasks(options);
  weft::mpi::Communicator world(tasks, MPI_COMM_WORLD);
  const int peer = 1 - world.rank();
  const weft::Launch got = world.receive(in, peer, 7, {.name = "halo"});
  if (scenario == "receive-first") world.send(out, peer, 7, {.after = {got}});
  if (scenario == "other-tag") world.send(out, peer, 8);
  if (scenario == "throw" && world.rank() == 1) {
    const weft::Launch made = tasks.launch(1, [](std::size_t) { throw std::runtime_error("a bad cell"); });
    tasks.wait(world.send(out, peer, 7, {.after = {made}}));
  }
  if (scenario == "own-error") MPI_Send(out.data(), 1, MPI_INT, 99, 0, MPI_COMM_WORLD);
  tasks.sync();
}

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  const std::string_view scenario = argc > 1 ? argv[1] : "";
  int granted = 0;
  MPI_Init_thread(&argc, &argv, scenario == "funneled" ? MPI_THREAD_FUNNELED : MPI_THREAD_MULTIPLE, &granted);
  int status = 0;
  try {
    if (scenario.empty()) {
      status = RUN_ALL_TESTS();
    } else if (scenario == "threads") {
      std::cout << weft::TaskSystem().threads() << " threads on local rank " << weft::mpi::local_rank() << '\n';
    } else {
      go_wrong(scenario);
    }
  } catch (const std::exception& error) {
    std::cerr << "caught: " << error.what() << '\n';
    return 1;
  }
  MPI_Finalize();
  return status;
}
