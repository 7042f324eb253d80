// Each rank sends a row to the next, and the ranks add up what they got. Run it as: mpirun -n 3 ./ring

#include <weft/mpi.hpp>

#include <cstdio>
#include <numeric>
#include <vector>

namespace {

long sum_around_ring() {
  std::vector<long> mine(1000), theirs(1000);
  long sum = 0;
  weft::TaskSystem tasks;
  weft::mpi::Communicator world(tasks, MPI_COMM_WORLD);
  const int next = (world.rank() + 1) % world.size();
  const int previous = (world.rank() + world.size() - 1) % world.size();

  const weft::Launch filled = tasks.launch(mine.size(), [&](std::size_t i) { mine[i] = world.rank() + 1; });
  world.send(mine, next, 0, {.after = {filled}});
  const weft::Launch got = world.receive(theirs, previous, 0);
  const weft::Launch added =
      tasks.launch(1, [&](std::size_t) { sum = std::reduce(theirs.begin(), theirs.end()); }, {.after = {got}});
  world.launch([&](MPI_Comm c, MPI_Request* r) { MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG, MPI_SUM, c, r); },
               {.after = {added}});
  tasks.sync();
  return sum;
}

}  // namespace

int main(int argc, char** argv) {
  int granted = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &granted);
  std::printf("sum %ld\n", sum_around_ring());
  MPI_Finalize();
}
