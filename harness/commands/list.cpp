#include "cli/command_line.hpp"
#include "commands/commands.hpp"
#include "measuring/job.hpp"
#include "measuring/selection.hpp"
#include "output/numbers.hpp"
#include "words.hpp"

namespace weft::harness {
namespace {

using workloads::Test;

/// Such as "tuned, naive; 1M, 2^28 elements".
std::string describe(const Test& test, const workloads::Path& path) {
  std::vector<std::string> algorithms;
  algorithms.reserve(path.algorithms.size());
  for (const workloads::Algorithm& algorithm : path.algorithms) algorithms.push_back(algorithm.name);
  if (test.size_unit.empty()) return joined(algorithms);
  std::vector<std::string> sizes;
  sizes.reserve(path.sizes.size());
  for (const std::uint64_t size : path.sizes) sizes.push_back(size_text(size));
  return joined(algorithms) + "; " + joined(sizes) + " " + test.size_unit;
}

void print(std::ostream& out, const Selected& selected) {
  const Test& test = *selected.test;
  constexpr std::size_t name_width = 25;
  const bool fits = test.name.size() <= name_width;
  if (!fits) out << test.name << '\n';
  out << fmt::format("{:<{}}  {}\n", fits ? test.name : "", name_width, test.summary);
  const auto line = [&](std::string_view heading, const std::string& text) {
    if (!text.empty()) out << fmt::format("    {:<9}{}\n", heading, text);
  };
  const bool has_choices = !test.cuda.algorithms.empty() || test.cpu.algorithms.size() > 1 || !test.size_unit.empty();
  for (const workloads::DeviceKind device : selected.devices) {
    if (has_choices) line(name_of(device), describe(test, path_of(test, device)));
  }
  line("types", joined(test.types));
  std::vector<std::string> options;
  if (test.takes_fill) options.emplace_back("--fill");
  for (const workloads::Option& option : test.options) {
    options.push_back(key_of(option) + (option.default_value.empty() ? "" : " " + option.default_value));
  }
  line("options", joined(options));
}

}  // namespace

Subcommand list_command(const workloads::Registry& registry) {
  return {.name = "list",
          .summary = "List the tests of 'weft run', with their algorithms and types (the default first) and sizes",
          .example = "weft list 'scan*'",
          .operands = workloads::Option{"tests", "Names or globs. Default: all"},
          .action = [&registry](const Invocation& invocation) {
            for (const Selected& selected : select_tests(registry, invocation)) print(invocation.console.out, selected);
            return ExitStatus::fine;
          }};
}

}  // namespace weft::harness
