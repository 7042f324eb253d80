#pragma once

#include <weft/mpi.hpp>

namespace weft::testing {

/// The ranks in a circle, which may be of one. No message of one test can reach the next.
class Ring {
 public:
  explicit Ring(const Options& options = {.threads = 2}) : tasks(options) {}

 private:
  struct OwnCommunicator {
    OwnCommunicator() { MPI_Comm_dup(MPI_COMM_WORLD, &handle); }
    OwnCommunicator(const OwnCommunicator&) = delete;
    OwnCommunicator& operator=(const OwnCommunicator&) = delete;
    ~OwnCommunicator() { MPI_Comm_free(&handle); }

    MPI_Comm handle = MPI_COMM_NULL;
  };
  OwnCommunicator own_;

 public:
  void barrier() { tasks.wait(world.launch(MPI_Ibarrier)); }

  TaskSystem tasks;
  mpi::Communicator world{tasks, own_.handle};
  const int rank = world.rank();
  const int next = (rank + 1) % world.size();
  const int previous = (rank + world.size() - 1) % world.size();
};

}  // namespace weft::testing
