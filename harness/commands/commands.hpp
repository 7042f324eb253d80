#pragma once

#include "cli/subcommand.hpp"
#include "interface/registry.hpp"

// Each refers to its argument for as long as it lives.

namespace weft::harness {

[[nodiscard]] Subcommand run_command(const workloads::Registry& registry);
[[nodiscard]] Subcommand sweep_command(const workloads::Registry& registry);
[[nodiscard]] Subcommand report_command();
[[nodiscard]] Subcommand list_command(const workloads::Registry& registry);
[[nodiscard]] Subcommand info_command();
[[nodiscard]] Subcommand hang_command();
/// A workload's command on the user's own files, such as `weft search`.
[[nodiscard]] Subcommand workload_command(const workloads::Command& command);

}  // namespace weft::harness
