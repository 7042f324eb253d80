#include "benchmarks/overhead/peers.hpp"

namespace weft::workloads::overhead {
namespace {

void static_for(const TaskBody& body, int threads) {
#pragma omp parallel for schedule(static) num_threads(threads)
  for (std::size_t task = 0; task < BulkLoop::tasks; ++task) body(task);
}

void dynamic_for(const TaskBody& body, int threads) {
#pragma omp parallel for schedule(dynamic) num_threads(threads)
  for (std::size_t task = 0; task < BulkLoop::tasks; ++task) body(task);
}

BulkPeer peer(const char* name, void (*parallel_for)(const TaskBody&, int), std::size_t threads) {
  return {name, [parallel_for, team = static_cast<int>(threads)](const BulkLoop& loop, const Stopwatch& time) {
            time([&] { loop.for_each_launch([&](std::size_t turn) { parallel_for(loop.bodies[turn], team); }); });
          }};
}

}  // namespace

void add_openmp(Peers& peers, std::size_t threads) {
  peers.bulk.push_back(peer("OpenMP static", static_for, threads));
  peers.bulk.push_back(peer("OpenMP dynamic", dynamic_for, threads));
}

}  // namespace weft::workloads::overhead
