#include "cli/command_line.hpp"

#include "interface/errors.hpp"
#include "machine/machine.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

namespace weft::harness {
namespace {

using workloads::Arguments;
using workloads::InputError;
using workloads::Option;

// Values stay text here. Their readers check them, so that flags and a workload's options are refused in one voice.
void declare(CLI::App& app, const Option& option, Arguments& arguments, const std::string& group) {
  const auto store = [&arguments, key = key_of(option)](const std::string& value) { arguments.set(key, value); };
  if (option.is_flag) {
    app.add_flag_callback(option.names, [store] { store("true"); }, option.help)->disable_flag_override()->group(group);
    return;
  }
  app.add_option_function<std::string>(option.names, store, option.help)
      ->type_name(option.names.starts_with('-') ? "VALUE" : "")
      ->default_str(option.default_value)
      ->required(option.is_required)
      ->group(group);
}

void declare_runtime_flags(CLI::App& app, Arguments& arguments) {
  for (const Option& option : runtime_flags()) declare(app, option, arguments, "Options of every command");
}

void declare(CLI::App& program, const Subcommand& subcommand, CommandLine& line) {
  CLI::App& app = *program.add_subcommand(subcommand.name, subcommand.summary);
  if (const auto& operands = subcommand.operands) {
    app.add_option(operands->names, line.operands, operands->help)->type_name("");
  }
  for (const Option& option : subcommand.options) declare(app, option, line.arguments, "Options");
  declare_runtime_flags(app, line.arguments);
}

std::string help_hint(const CLI::App& program) {
  const auto chosen = program.get_subcommands();
  return "; see 'weft " + (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help'";
}

/// The example is not CLI11's footer, which newer versions wrap as a paragraph.
std::string help_with_example(const CLI::App& program, std::span<const Subcommand> subcommands) {
  const auto chosen = program.get_subcommands();
  const std::string example =
      chosen.empty() ? "weft run --quick"
                     : std::ranges::find(subcommands, chosen.front()->get_name(), &Subcommand::name)->example;
  const std::string help = program.help();
  return help.substr(0, help.find_last_not_of('\n') + 1) + "\n\nExample:\n  " + example + "\n";
}

std::string unexpected(const CLI::App& program) {
  const std::string word = program.remaining(true).at(0);
  if (word.starts_with('-')) return "unknown option '" + word + "'";
  return (program.get_subcommands().empty() ? "unknown command '" : "unexpected argument '") + word + "'";
}

/// CLI11 says "--threads: At Most 1 required but received 2", and has one exception for all such cases.
std::string reworded(const CLI::ArgumentMismatch& error) {
  std::string text = error.what();
  const std::string name = text.substr(0, text.find_first_of(": "));
  if (text.ends_with("missing")) return name + " needs a value";
  if (text.ends_with("flag override")) return "--" + name + " takes no value";
  if (text.find("1 required but received") != std::string::npos) return name + " is given more than once";
  return text;
}

}  // namespace

std::optional<CommandLine> parse_command_line(std::span<const Subcommand> subcommands,
                                              const std::vector<std::string>& args, std::ostream& out) {
  CommandLine line;
  CLI::App program("Runs workloads on the weft task-graph runtime, and compares them with their references.", "weft");
  program.set_version_flag("--version", "weft " + std::string(version()));
  program.require_subcommand(0, 1);  // At most one, so that in `weft run search` the second word is a test.
  declare_runtime_flags(program, line.arguments);
  try {
    for (const Subcommand& subcommand : subcommands) declare(program, subcommand, line);
  } catch (const CLI::ConstructionError& error) {
    throw InputError(std::string("a plug-in's option is malformed, or is one of the program's own: ") + error.what());
  }

  try {
    program.parse(std::vector(args.rbegin(), args.rend()));
  } catch (const CLI::CallForHelp&) {
    out << help_with_example(program, subcommands);
    return std::nullopt;
  } catch (const CLI::Success& answer) {
    program.exit(answer, out, out);
    return std::nullopt;
  } catch (const CLI::ExtrasError&) {
    throw InputError(unexpected(program) + help_hint(program));
  } catch (const CLI::ArgumentMismatch& error) {
    throw InputError(reworded(error) + help_hint(program));
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what() + help_hint(program));
  }
  if (program.get_subcommands().empty()) throw InputError("a command is required" + help_hint(program));

  line.subcommand = &*std::ranges::find(subcommands, program.get_subcommands().front()->get_name(), &Subcommand::name);
  for (const Option& option : line.subcommand->options) {
    if (!option.default_value.empty() && !line.arguments.has(key_of(option))) {
      line.arguments.set(key_of(option), option.default_value);
    }
  }
  return line;
}

}  // namespace weft::harness
