#pragma once

#include "benchmarks/scheduler/program.hpp"
#include "support/fixture.hpp"

#include <memory>

namespace weft::workloads::scheduler {

enum class Submission : std::uint8_t {
  blocking,  ///< A `run` for each step in turn.
  async,     ///< A `launch` for each step with its dependencies, then one `sync`.
};

[[nodiscard]] Parts parts_of(Fixture& fixture, std::unique_ptr<Program> made, Submission submission);

}  // namespace weft::workloads::scheduler
