// Usage: mpirun -n N weft_mpi_measure weft|plain stencil SIDE | trip BYTES | idle BYTES
// Times weft::mpi, or the same job in plain MPI. docs/mpi.md says what each job is.

#include "files/array.hpp"
#include "stencil/bench/on_cpu.hpp"

#include <weft/detail/launcher.hpp>
#include <weft/mpi.hpp>

#include <omp.h>

#include <algorithm>
#include <bit>
#include <chrono>
#include <cstdio>
#include <ctime>
#include <string>
#include <vector>

namespace {

using namespace weft;
using namespace workloads;
using stencil_workload::Share;
using Grids = std::array<std::span<float>, 2>;

constexpr std::size_t steps = 20;
constexpr int stencil_runs = 5;
constexpr int trips = 20'000;

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The same kernel, bands and stores as weft's, a step at a time, after a blocking exchange.
void plain_steps(const Share& share, Grids& grids) {
  const std::size_t rows = share.sides[1];
  const std::size_t cells = share.plane_cells();
  const std::size_t band = std::clamp<std::size_t>((std::size_t{64} << 10) / sizeof(float) / share.sides[2], 1, rows);
  const std::size_t bands = (rows + band - 1) / band;
  const std::size_t depth = std::max<std::size_t>(share.sides[0] * bands / 8 / omp_get_max_threads(), 1);
  const auto stores = grids[0].size_bytes() >> 25U != 0 ? kernels::Stores::streaming : kernels::Stores::cached;
  for (std::size_t step = 0; step < steps; ++step, std::swap(grids[0], grids[1])) {
    const auto exchange = [&](std::size_t edge, std::optional<int> to, std::size_t halo, std::optional<int> from) {
      MPI_Sendrecv(grids[0].data() + edge * cells, static_cast<int>(cells), MPI_FLOAT, to.value_or(MPI_PROC_NULL), 0,
                   grids[0].data() + halo * cells, static_cast<int>(cells), MPI_FLOAT, from.value_or(MPI_PROC_NULL), 0,
                   MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    };
    exchange(share.own_begin(), share.neighbours[0], share.sides[0] - 1, share.neighbours[1]);
    exchange(share.own_end() - 1, share.neighbours[1], 0, share.neighbours[0]);
#pragma omp parallel for collapse(2) schedule(static)
    for (std::size_t plane = share.own_begin(); plane < share.own_end(); plane += depth) {
      for (std::size_t row = 0; row < rows; row += band) {
        kernels::stencil_vector<float>({grids[0].data(), grids[1].data(), share.sides[0], rows, share.sides[2], plane,
                                        std::min(plane + depth, share.own_end())},
                                       row, std::min(row + band, rows), stores);
      }
    }
  }
}

template <class Steps>
void time_stencil(std::size_t side, std::size_t halo, const Steps& run_steps) {
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (std::cmp_less(side, size)) throw std::invalid_argument("the side must be at least the number of ranks");
  const Share share({side, side, side}, own_rank(), size, halo);
  const Shape shape(share.sides.begin(), share.sides.end());
  Array first(ElementType::float32, shape);
  Array second(ElementType::float32, shape);
  Grids grids{first.values<float>(), second.values<float>()};
  const auto own = [&] { return grids[0].subspan(share.own_begin() * side * side, share.planes * side * side); };
  std::vector<double> times;
  for (int run = 0; run <= stencil_runs; ++run) {
    for (std::size_t index = share.first_plane * side * side; float& cell : own())
      cell = static_cast<float>(index++ % 251);
    MPI_Barrier(MPI_COMM_WORLD);
    double time = seconds_of([&] { run_steps(share, grids); });
    MPI_Allreduce(MPI_IN_PLACE, &time, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (run != 0) times.push_back(time);
  }
  unsigned long sum = 0;
  for (const float cell : own()) sum += std::bit_cast<std::uint32_t>(cell);
  MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_UNSIGNED_LONG, MPI_SUM, MPI_COMM_WORLD);
  if (own_rank() == 0) std::printf("%.3f ms a step, checksum %lx\n", median(times) * 1e3 / steps, sum);
}

/// Between each even rank and the next.
template <class Send, class Receive>
void time_trips(std::size_t bytes, int count, const Send& send, const Receive& receive) {
  const int rank = own_rank();
  std::vector<char> message(bytes, 1);
  std::vector<double> times(count);
  for (double& time : times) {
    time = seconds_of([&] {
      if (rank % 2 == 0) send(message, rank ^ 1);
      receive(message, rank ^ 1);
      if (rank % 2 == 1) send(message, rank ^ 1);
    });
  }
  if (rank == 0) std::printf("%.2f us a round trip of %zu bytes\n", median(times) * 1e6, bytes);
}

void time_idling(TaskSystem& tasks, mpi::Communicator& world, std::size_t bytes) {
  std::vector<char> buffer(bytes);
  const auto seconds_until = [&](std::chrono::seconds timeout) {
    const std::clock_t start = std::clock();
    tasks.wait(tasks.ended(tasks.event({.timeout = timeout})));
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  };
  const Launch pending = world.receive(buffer, world.rank() ^ 1, 0);
  seconds_until(std::chrono::seconds(1));
  const double used = seconds_until(std::chrono::seconds(2)) / 2;
  tasks.cancel(pending);
  tasks.wait(tasks.ended(pending));
  if (world.rank() == 0) std::printf("%.1f%% of a core with a receive of %zu bytes pending\n", 100 * used, bytes);
}

void measure_plain(const std::string& job, std::size_t size) {
  int granted = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &granted);
  const int count = static_cast<int>(size);
  if (job == "stencil") {
    time_stencil(size, 1, plain_steps);
  } else {
    time_trips(
        size, size < 4096 ? trips : 5,
        [&](auto& data, int peer) { MPI_Send(data.data(), count, MPI_BYTE, peer, 0, MPI_COMM_WORLD); },
        [&](auto& data, int peer) {
          MPI_Recv(data.data(), count, MPI_BYTE, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        });
  }
  MPI_Finalize();
}

void measure_weft(const std::string& job, std::size_t size) {
  TaskSystem tasks;
  run_as_rank(tasks, [&](Ranks& ranks) {
    mpi::Communicator world(tasks, MPI_COMM_WORLD);
    if (job == "idle") return time_idling(tasks, world, size);
    if (job == "stencil") {
      constexpr auto tuned = stencil_workload::CpuMethod::tuned;
      const std::size_t halo = steps_per_pass({size, size, size}, sizeof(float), tuned);
      return time_stencil(size, halo, [&](const Share& share, Grids& grids) {
        tasks.wait(launch_share_on_cpu(ranks, share, grids, steps, tuned));
      });
    }
    time_trips(
        size, size < 4096 ? trips : 5, [&](auto& data, int peer) { tasks.wait(world.send(data, peer, 0)); },
        [&](auto& data, int peer) { tasks.wait(world.receive(data, peer, 0)); });
  });
}

}  // namespace

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool is_weft = words.size() == 3 && words[0] == "weft";
  const bool is_plain = words.size() == 3 && words[0] == "plain";
  if (!(is_weft || is_plain) || !(words[1] == "stencil" || words[1] == "trip" || (is_weft && words[1] == "idle"))) {
    throw std::invalid_argument("give weft or plain, and then: stencil SIDE, trip BYTES, or for weft idle BYTES");
  }
  if (!has_other_ranks() || (words[1] != "stencil" && weft::detail::launched_placement().size % 2 != 0)) {
    throw std::invalid_argument("start several ranks, and for trip and idle an even number");
  }
  (is_weft ? measure_weft : measure_plain)(words[1], std::stoul(words[2]));
} catch (const std::exception& error) {
  std::fprintf(stderr, "weft_mpi_measure: %s\n", error.what());
  return 2;
}
