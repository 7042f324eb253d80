// Programs with a real fault each. The first report of it lets them go on, so that they end by themselves.

#include "cli/timeout.hpp"
#include "commands/commands.hpp"
#include "interface/errors.hpp"
#include "machine/gpus.hpp"
#include "machine/session.hpp"

#include <weft/errors.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <thread>

namespace weft::harness {
namespace {

using workloads::Context;
using workloads::InputError;

/// Becomes true once the fault has been reported.
using Rescue = std::atomic<bool>;

void do_nothing(std::size_t /*index*/) {}

void wait_for_dependent_of(TaskSystem& tasks, const Launch& culprit) {
  const Launch sum = tasks.launch(4, do_nothing, {.name = "sum", .after = {culprit}});
  tasks.wait(tasks.launch(1, do_nothing, {.name = "save", .after = {sum}}));
}

void wait_in_a_cycle(Context& context, Rescue& /*rescue*/) {
  TaskSystem& tasks = context.tasks;
  Launch save;
  const Event start = tasks.event();
  const Launch load = tasks.launch(1, [&](std::size_t) { tasks.wait(save); }, {.name = "load", .after = {start}});
  save = tasks.launch(1, do_nothing, {.name = "save", .after = {load}});
  start.set();
  tasks.wait(save);
}

void forget_an_event(Context& context, Rescue& rescue) {
  const Event file = context.tasks.event({.name = "file arrived"});
  const std::jthread rescuer([&] {
    rescue.wait(false);
    file.set();
  });
  wait_for_dependent_of(context.tasks, file);
}

void block_in_a_task(Context& context, Rescue& rescue) {
  const auto read = [&](std::size_t) { rescue.wait(false); };
  wait_for_dependent_of(context.tasks, context.tasks.launch(1, read, {.name = "read the queue"}));
}

void spin_in_a_task(Context& context, Rescue& rescue) {
  const auto iterate = [&](std::size_t) {
    while (!rescue) {
    }
  };
  wait_for_dependent_of(context.tasks, context.tasks.launch(1, iterate, {.name = "iterate"}));
}

void meet_at_a_barrier(Context& context, Rescue& rescue) {
  const std::size_t count = 4 * context.tasks.threads();
  std::atomic<std::size_t> arrived{0};
  const auto meet = [&](std::size_t) {
    if (++arrived == count) {
      rescue = true;
      rescue.notify_all();
    }
    rescue.wait(false);
  };
  wait_for_dependent_of(context.tasks, context.tasks.launch(count, meet, {.name = "meet at a barrier"}));
}

void hang_in_a_kernel(Context& context, Rescue& rescue) {
  run_endless_kernel(context, [&] { rescue.wait(false); });
}

void leave_out_an_edge(Context& context, Rescue& /*rescue*/) {
  TaskSystem& tasks = context.tasks;
  std::array<std::atomic<std::size_t>, 64> values{};
  std::atomic<std::size_t> total{0};
  const auto fill = [&](std::size_t i) { values[i] = i; };
  const auto add = [&](std::size_t i) { total += values[i]; };
  tasks.launch(values.size(), fill, {.name = "fill", .writes = {values}});
  tasks.launch(values.size(), add, {.name = "sum", .reads = {values}});
  tasks.sync();
}

void miss_a_deadline(Context& context, Rescue& /*rescue*/) {
  TaskSystem& tasks = context.tasks;
  const Event reply = tasks.event({.name = "database replied"});
  const auto build = [&] { tasks.launch(1, do_nothing, {.name = "render", .after = {reply}}); };
  tasks.wait(tasks.group(build, {.name = "request 17", .timeout = std::chrono::milliseconds(100)}));
}

struct Fault {
  std::string_view name;
  void (*provoke)(Context&, Rescue&);
};

constexpr std::array faults{Fault{"cycle", wait_in_a_cycle},     Fault{"event", forget_an_event},
                            Fault{"blocked", block_in_a_task},   Fault{"spinning", spin_in_a_task},
                            Fault{"starved", meet_at_a_barrier}, Fault{"kernel", hang_in_a_kernel},
                            Fault{"timeout", miss_a_deadline},   Fault{"missing-edge", leave_out_an_edge}};
constexpr const char* fault_names = "cycle, event, blocked, spinning, starved, kernel, timeout or missing-edge";

const Fault& fault_named(const std::vector<std::string>& operands) {
  if (operands.size() != 1) throw InputError(std::string("hang takes one of ") + fault_names);
  const auto* fault = std::ranges::find(faults, operands.front(), &Fault::name);
  if (fault != faults.end()) return *fault;
  throw InputError("unknown kind of hang '" + operands.front() + "'; choose " + fault_names);
}

workloads::DeviceKind device_of(const Fault& fault, DeviceChoice choice) {
  if (fault.provoke != hang_in_a_kernel) return workloads::DeviceKind::cpu;
  if (choice == DeviceChoice::cpu) throw InputError("hang kernel does not run on the cpu");
  if (const Gpus gpus = find_gpus(); gpus.found.empty())
    throw InputError("hang kernel needs a GPU, but " + gpus.why_none);
  return workloads::DeviceKind::cuda;
}

ExitStatus hang(const Invocation& invocation) {
  const Fault& fault = fault_named(invocation.operands);
  if (invocation.runtime.is_every_variant) throw InputError("hang takes one variant, not --runtime all");

  Rescue rescue{false};
  Options options = invocation.runtime.options;
  const bool has_timeout = static_cast<bool>(options.stall_callback);
  if (!has_timeout) {
    if (options.stall_after == Seconds::zero())
      throw InputError("with --stall-after 0, hang needs a --timeout to end it");
    options.stall_after = options.stall_after.value_or(Seconds(1));
    options.stall_callback = [&](Seconds) {
      rescue = true;
      rescue.notify_all();
    };
  }
  if (fault.provoke == leave_out_an_edge) options.check_deps = true;

  Session session(options, device_of(fault, invocation.runtime.device));
  try {
    fault.provoke(session.context(), rescue);
  } catch (const Deadlock&) {
    invocation.console.err << "weft: the wait threw weft::Deadlock\n";
    return ExitStatus::deadlock;
  } catch (const TimedOut& error) {
    invocation.console.err << "weft: the wait threw weft::TimedOut: " << error.what() << '\n';
    return ExitStatus::deadlock;
  }
  if (!rescue) return ExitStatus::fine;
  invocation.console.err << "weft: the program was let go after the report\n";
  return ExitStatus::deadlock;
}

}  // namespace

Subcommand hang_command() {
  return {.name = "hang",
          .summary = "Provoke a hang or a missing edge, to see how weft reports it",
          .example = "weft hang starved --threads 2",
          .operands = workloads::Option{"kind", fault_names},
          .action = hang};
}

}  // namespace weft::harness
