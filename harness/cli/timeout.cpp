#include "cli/timeout.hpp"

#include "cli/subcommand.hpp"
#include "files/draft_name.hpp"
#include "interface/arguments.hpp"
#include "interface/errors.hpp"
#include "machine/environment.hpp"

#include <cstdio>
#include <cstdlib>

namespace weft::harness {
namespace {

Seconds unflagged_stall_time() {
  const char* const name = "WEFT_STALL_AFTER";
  workloads::Arguments setting;
  setting.set(name, variable(name).value_or("10"));
  return Seconds(setting.real(name));
}

}  // namespace

void end_process_after(Options& options, double seconds) {
  constexpr double longest = 999'999;  // That of `stall_after`, which may be set to it.
  if (seconds <= 0 || seconds > longest) {
    throw workloads::InputError("--timeout must be more than 0 seconds, and at most 999999");
  }
  const Seconds timeout(seconds);

  // The library calls back only once it has reported a stall, so that must not come later.
  const Seconds stall_after = options.stall_after ? *options.stall_after : unflagged_stall_time();
  if (stall_after == Seconds::zero() || stall_after > timeout) options.stall_after = timeout;

  options.stall_callback = [timeout](Seconds length) {
    if (length < timeout) return;
    std::fflush(stdout);
    std::fprintf(stderr, "weft: no progress for %g s (--timeout)\n", timeout.count());
    workloads::remove_drafts();
    std::_Exit(static_cast<int>(ExitStatus::deadlock));  // Destructors would wait for the tasks that hang.
  };
}

}  // namespace weft::harness
