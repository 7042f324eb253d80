#include "program.hpp"

#include "cli/command_line.hpp"
#include "commands/commands.hpp"
#include "interface/errors.hpp"
#include "machine/gpus.hpp"
#include "machine/session.hpp"
#include "plugins.hpp"

#include <weft/detail/tool_failures.hpp>
#include <weft/errors.hpp>

#include <new>

namespace weft::harness {
namespace {

bool takes_tests(const Subcommand& subcommand) { return subcommand.operands && subcommand.operands->names == "tests"; }

workloads::FileUses files_of(const CommandLine& line, const std::vector<std::string>& plugins) {
  workloads::FileUses uses;
  list_runtime_files(line.arguments, uses);
  for (const std::string& path : plugins) uses.push_back({"--plugin", path});
  const Subcommand& subcommand = *line.subcommand;
  for (const std::string& path : line.operands) {
    if (subcommand.reads_operands) uses.push_back({subcommand.name, path});
  }
  if (subcommand.files) subcommand.files(line.arguments, uses);
  return uses;
}

ExitStatus dispatch(workloads::Registry registry, std::vector<std::string> args, const Console& console) {
  const std::vector<std::string> plugins = take_plugin_paths(args);
  const std::vector<std::string> plugged_in = load_plugins(plugins, registry);
  std::vector subcommands{run_command(registry),  sweep_command(registry), report_command(),
                          list_command(registry), info_command(),          hang_command()};
  for (const workloads::Command& command : registry.commands) subcommands.push_back(workload_command(command));

  ExitStatus status = ExitStatus::fine;
  Session::missing_edges = 0;
  const std::size_t earlier_tool_failures = detail::tool_failures();
  if (const auto line = parse_command_line(subcommands, args, console.out)) {
    require_separate_files(files_of(*line, plugins));
    workloads::Arguments runtime_arguments = line->arguments;
    if (const auto& adjust = line->subcommand->adjust_runtime_flags) adjust(runtime_arguments);
    const bool lacks_tests = line->operands.empty() && takes_tests(*line->subcommand);
    status = line->subcommand->action({.arguments = line->arguments,
                                       .operands = lacks_tests ? plugged_in : line->operands,
                                       .runtime = choose_runtime(runtime_arguments),
                                       .console = console});
  }
  if (const std::size_t missing = Session::missing_edges; missing != 0) {
    console.err << "weft: " << missing << (missing == 1 ? " missing edge" : " missing edges") << "; see the log\n";
    if (status == ExitStatus::fine) status = ExitStatus::failed;
  }
  if (detail::tool_failures() != earlier_tool_failures) {
    console.err << "weft: the trace or the dependency check stopped early; see the log\n";
    status = ExitStatus::bad_input;
  }
  if (!console.out.flush()) throw workloads::InputError("cannot write to standard output");
  return status;
}

}  // namespace

int run_program(const workloads::Registry& registry, const std::vector<std::string>& args, const Console& console) {
  const auto end_with = [&](ExitStatus status, const char* message) {
    console.err << "weft: " << message << '\n';
    return static_cast<int>(status);
  };
  try {
    return static_cast<int>(dispatch(registry, args, console));
  } catch (const workloads::InputError& error) {
    return end_with(ExitStatus::bad_input, error.what());
  } catch (const workloads::Unavailable& error) {
    return end_with(ExitStatus::bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return end_with(ExitStatus::bad_input, "not enough memory");
  } catch (const Deadlock& error) {
    return end_with(ExitStatus::deadlock, error.what());
  } catch (const std::exception& error) {
    return end_with(is_out_of_gpu_memory(error) ? ExitStatus::bad_input : ExitStatus::failed, error.what());
  } catch (...) {
    return end_with(ExitStatus::failed, "a task threw something that is no std::exception");
  }
}

}  // namespace weft::harness
