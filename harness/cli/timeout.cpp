#include "cli/timeout.hpp"

#include "cli/subcommand.hpp"
#include "interface/errors.hpp"

#include <cstdio>
#include <cstdlib>

namespace weft::harness {

void end_process_after(Options& options, double seconds) {
  if (seconds <= 0) throw workloads::InputError("--timeout must be more than 0 seconds");
  const Seconds timeout(seconds);

  // The library calls back only once it has reported a stall, so that must not come later.
  const char* variable = std::getenv("WEFT_STALL_AFTER");
  const Seconds unflagged(variable != nullptr && *variable != '\0' ? std::atof(variable) : 10);
  const Seconds stall_after = options.stall_after.value_or(unflagged);
  if (stall_after == Seconds::zero() || stall_after > timeout) options.stall_after = timeout;

  options.stall_callback = [timeout](Seconds length) {
    if (length < timeout) return;
    std::fflush(stdout);
    std::fprintf(stderr, "weft: no progress for %g s (--timeout)\n", timeout.count());
    std::_Exit(static_cast<int>(ExitStatus::deadlock));  // Destructors would wait for the tasks that hang.
  };
}

}  // namespace weft::harness
