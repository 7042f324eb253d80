#include "commands/commands.hpp"
#include "machine/machine.hpp"

namespace weft::harness {

Subcommand info_command() {
  return {.name = "info",
          .summary = "Show how weft was built, and the CPU and GPUs that it finds",
          .example = "weft info",
          .action = [](const Invocation& invocation) {
            invocation.console.out << describe_machine(invocation.runtime);
            return ExitStatus::fine;
          }};
}

}  // namespace weft::harness
