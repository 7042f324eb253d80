#pragma once

#include "support/cpu_peer.hpp"

#include <weft/kernels/scan.hpp>

#include <cstddef>
#include <span>

namespace weft::workloads::scan {

/// Scans as the peer's users would: with oneTBB's `parallel_scan`, or else in a part for each thread, which the peer
/// first sums and then scans with the standard library. One part is just the standard library's scan.
template <kernels::Scannable T>
void peer_scan(const CpuPeer& peer, std::span<const T> input, std::span<T> output, kernels::ScanKind kind);

}  // namespace weft::workloads::scan
