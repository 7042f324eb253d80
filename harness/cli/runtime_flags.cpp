#include "cli/runtime_flags.hpp"

#include "cli/choice.hpp"
#include "cli/timeout.hpp"
#include "machine/environment.hpp"
#include "machine/gpus.hpp"
#include "machine/session.hpp"
#include "support/ranks.hpp"

namespace weft::harness {
namespace {

using workloads::Arguments;

constexpr std::uint64_t most_threads = 4096;

/// What no flag sets stays unset, and so follows the library's environment variables.
Options options_from(const Arguments& arguments) {
  Options options;
  if (arguments.has("--runtime")) {
    const std::size_t index = choice(arguments, "--runtime", {"serial", "spawn", "spin", "sleep", "all"});
    if (index < all_variants.size()) options.variant = all_variants[index];
  }
  if (arguments.has("--threads")) options.threads = arguments.whole("--threads", 1, most_threads);
  if (arguments.has("--log-level")) {
    options.log_level =
        static_cast<LogLevel>(choice(arguments, "--log-level", {"trace", "debug", "info", "warn", "error", "off"}));
  }
  if (arguments.has("--log-file")) options.log_file = arguments.text("--log-file");
  if (arguments.has("--trace")) options.trace = arguments.text("--trace");
  if (arguments.has("--graph-file")) options.graph_file = arguments.text("--graph-file");
  if (arguments.has("--check-deps")) options.check_deps = true;
  if (arguments.has("--shuffle")) options.shuffle = arguments.whole("--shuffle", 0, UINT64_MAX);
  if (arguments.has("--stall-after")) options.stall_after = Seconds(arguments.real("--stall-after"));
  if (arguments.has("--timeout")) end_process_after(options, arguments.real("--timeout"));
  options.report_signal = true;
  return options;
}

}  // namespace

std::vector<workloads::Option> runtime_flags() {
  return {
      {"--runtime",
       "serial, spawn, spin or sleep; for run and sweep, also all. Default: WEFT_RUNTIME, else sleep (run: all)"},
      {"-n,--threads", "1 to 4096. Default: WEFT_THREADS, else the CPUs that this process may use"},
      {"--device",
       "auto, cpu or cuda. Default: auto, which adds the GPU's rows, and uses the GPU for a file only where that is "
       "faster"},
      {"--log-level", "trace, debug, info, warn, error or off. Default: WEFT_LOG_LEVEL, else warn"},
      {"--log-file", "The file that the log is appended to. Default: WEFT_LOG_FILE, else standard error"},
      {"--stall-after",
       "Log a report after so many seconds without progress; 0 for never. Default: WEFT_STALL_AFTER, else 10"},
      {"--timeout", "End with status 3 after so many seconds without progress"},
      {"--graph-file", "Each report also writes the pending launches here, as DOT. Default: WEFT_GRAPH_FILE"},
      {"--trace", "Write a timeline for Perfetto to this file. Default: WEFT_TRACE"},
      {.names = "--check-deps", .help = "Log each missing edge, and then end with status 1", .is_flag = true},
      {"--shuffle", "Run ready work in a random order made from this seed. Default: WEFT_SHUFFLE"},
      {"--plugin",
       "A shared library with tests of your own, which run, sweep and list then default to. May be repeated"},
  };
}

void list_runtime_files(const Arguments& arguments, workloads::FileUses& uses) {
  const auto add = [&](const char* flag, const char* name, workloads::Access access) {
    const bool is_flagged = arguments.has(flag);
    const std::string path = is_flagged ? arguments.text(flag) : variable(name).value_or("");
    // To the runtime, "-" is a name like any other.
    if (!path.empty()) uses.push_back({is_flagged ? flag : name, path == "-" ? "./-" : path, access});
  };
  add("--trace", "WEFT_TRACE", workloads::Access::overwrite);
  add("--graph-file", "WEFT_GRAPH_FILE", workloads::Access::overwrite);
  add("--log-file", "WEFT_LOG_FILE", workloads::Access::append);
  workloads::add_files_of_ranks(uses);
}

RuntimeChoice choose_runtime(const Arguments& arguments) {
  RuntimeChoice chosen{.options = options_from(arguments)};
  workloads::name_files_of_rank(chosen.options);
  chosen.is_every_variant = arguments.has("--runtime") && !chosen.options.variant;
  if (arguments.has("--device")) {
    chosen.device = static_cast<DeviceChoice>(choice(arguments, "--device", {"auto", "cpu", "cuda"}));
  }

  // The library is the one reader of its variables, so a TaskSystem is asked. A serial one starts no thread.
  const bool follows_environment = !arguments.has("--runtime") && variable("WEFT_RUNTIME");
  Session probe(follows_environment ? chosen.options : with_variant(chosen.options, Variant::serial),
                workloads::DeviceKind::cpu);
  chosen.threads = probe.context().tasks.threads();
  if (follows_environment) chosen.options.variant = probe.context().tasks.variant();

  if (chosen.device == DeviceChoice::cuda) {
    if (const Gpus gpus = find_gpus(); gpus.found.empty()) {
      throw workloads::InputError("--device cuda needs a GPU, but " + gpus.why_none);
    }
  }
  return chosen;
}

}  // namespace weft::harness
