#pragma once

#include "compaction/name.hpp"

#include <weft/kernels/compact.hpp>
#include <weft/task_system.hpp>

#include <cstdint>
#include <span>

namespace weft::cuda {
class Device;
}

namespace weft::workloads::compaction {

/// `--algorithm scan`: flag, scan and scatter, as three launches. `places` has an element for each candidate, and the
/// output lies apart from the input.
Launch launch_steps(TaskSystem& tasks, const kernels::Selection& selection, std::span<std::uint64_t> places,
                    std::size_t& count);

/// The same on a device. `scratch` is prepared for a scan of `places`.
Launch launch_steps(cuda::Device& gpu, const kernels::Selection& selection, std::span<std::uint64_t> places,
                    std::size_t* count, std::span<std::byte> scratch, unsigned block_size, const Launch& after);

}  // namespace weft::workloads::compaction
