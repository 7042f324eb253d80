#include "benchmarks/overhead/peers.hpp"

void weft::workloads::overhead::add_openmp(Peers& /*peers*/, std::size_t /*threads*/) {}
