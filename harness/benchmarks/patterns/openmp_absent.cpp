#include "benchmarks/patterns/peers.hpp"

void weft::workloads::patterns::add_openmp(std::vector<Peer>& /*peers*/, AnyProblem /*problem*/,
                                           std::size_t /*threads*/) {}
