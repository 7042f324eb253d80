#include "benchmarks/overhead/peers.hpp"

void weft::workloads::overhead::add_taskflow(Peers& /*peers*/, std::size_t /*threads*/) {}
