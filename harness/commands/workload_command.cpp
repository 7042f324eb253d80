#include "commands/commands.hpp"
#include "interface/errors.hpp"
#include "machine/gpus.hpp"
#include "machine/session.hpp"

namespace weft::harness {
namespace {

using workloads::Command;
using workloads::DeviceKind;
using workloads::InputError;

DeviceKind device_for(const Command& command, const Invocation& invocation) {
  const DeviceChoice choice = invocation.runtime.device;
  if (choice != DeviceChoice::automatic) return choice == DeviceChoice::cuda ? DeviceKind::cuda : DeviceKind::cpu;
  if (!command.cuda || (command.prefers_cpu && command.prefers_cpu(invocation.arguments))) return DeviceKind::cpu;
  const Gpus gpus = find_gpus();
  if (gpus.is_refused) invocation.console.err << "weft: using the CPU, since " << gpus.why_none << '\n';
  return gpus.found.empty() ? DeviceKind::cpu : DeviceKind::cuda;
}

ExitStatus execute(const Command& command, const Invocation& invocation) {
  if (invocation.runtime.is_every_variant) {
    throw InputError("--runtime all is for run and sweep; " + command.name + " takes serial, spawn, spin or sleep");
  }
  const DeviceKind device = device_for(command, invocation);
  const Command::Run& run = device == DeviceKind::cuda ? command.cuda : command.cpu;
  if (!run) throw InputError(command.name + " does not run on " + (device == DeviceKind::cuda ? "cuda" : "the cpu"));

  Options options = invocation.runtime.options;
  if (command.adjust_options) command.adjust_options(options, invocation.runtime.threads);
  Session session(options, device);
  session.context().terminal = invocation.console.terminal();
  const bool is_right = run(invocation.arguments, session.context(), invocation.console.out);
  session.context().tasks.sync();
  return is_right ? ExitStatus::fine : ExitStatus::failed;
}

}  // namespace

Subcommand workload_command(const Command& command) {
  return {.name = command.name,
          .summary = command.summary,
          .example = command.example,
          .options = command.options,
          .files = command.files,
          .action = [&command](const Invocation& invocation) { return execute(command, invocation); }};
}

}  // namespace weft::harness
