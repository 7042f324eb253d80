#include "measuring/selection.hpp"

#include "cli/command_line.hpp"
#include "interface/errors.hpp"
#include "measuring/job.hpp"
#include "words.hpp"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <map>
#include <set>

namespace weft::harness {
namespace {

using workloads::Arguments;
using workloads::DeviceKind;
using workloads::InputError;
using workloads::Option;
using workloads::Registry;
using workloads::Test;
using Names = std::set<std::string>;

bool matches(const std::string& pattern, const Test& test) {
  return fnmatch(pattern.c_str(), test.name.c_str(), 0) == 0;
}

std::vector<DeviceKind> devices_of(const Test& test, DeviceChoice choice) {
  std::vector<DeviceKind> devices;
  if (choice != DeviceChoice::cuda && !test.cpu.algorithms.empty()) devices.push_back(DeviceKind::cpu);
  if (choice != DeviceChoice::cpu && !test.cuda.algorithms.empty()) devices.push_back(DeviceKind::cuda);
  return devices;
}

std::vector<Selected> match(const Registry& registry, const std::vector<std::string>& patterns, DeviceChoice device) {
  for (const std::string& pattern : patterns) {
    if (std::ranges::none_of(registry.tests, [&](const Test& test) { return matches(pattern, test); })) {
      throw InputError(fmt::format("no test matches '{}'; see 'weft list'", pattern));
    }
  }
  std::vector<Selected> selection;
  for (const Test& test : registry.tests) {
    const auto selects = [&](const std::string& pattern) { return matches(pattern, test); };
    if (!patterns.empty() && std::ranges::none_of(patterns, selects)) continue;
    const Selected selected{&test, std::ranges::count(patterns, test.name) > 0, devices_of(test, device)};
    if (!selected.devices.empty()) {
      selection.push_back(selected);
    } else if (selected.is_named) {
      throw InputError(fmt::format("{} runs only on {}", test.name, device == DeviceChoice::cpu ? "cuda" : "the cpu"));
    }
  }
  if (selection.empty()) throw InputError("no selected test runs on that --device");
  return selection;
}

Names algorithms_of(const Selected& selected) {
  Names names;
  for (const DeviceKind device : selected.devices) {
    for (const auto& algorithm : path_of(*selected.test, device).algorithms) names.insert(algorithm.name);
  }
  return names;
}

Names types_of(const Selected& selected) { return {selected.test->types.begin(), selected.test->types.end()}; }

/// The flags that only some tests take.
Names flags_of(const Test& test) {
  Names flags;
  if (!test.size_unit.empty()) flags.insert("--size");
  if (test.takes_fill) flags.insert("--fill");
  for (const Option& option : test.options) flags.insert(key_of(option));
  return flags;
}

void require_flag(const std::vector<Selected>& selection, const std::string& flag) {
  bool is_taken = false;
  for (const Selected& selected : selection) {
    const bool takes = flags_of(*selected.test).contains(flag);
    if (selected.is_named && !takes) throw InputError(fmt::format("{} takes no {}", selected.test->name, flag));
    is_taken |= takes;
  }
  if (!is_taken) throw InputError("no selected test takes " + flag);
}

/// Every asked value must be some test's, and every named test must have one of them.
void require_values(const std::vector<Selected>& selection, const char* kind, const std::vector<std::string>& asked,
                    Names (*values_of)(const Selected&)) {
  const auto refuse = [&](const std::string& subject, const std::string& value, const Names& known) {
    throw InputError(
        fmt::format("{} {} '{}'{}{}", subject, kind, value, known.empty() ? "" : "; choose from ", joined(known)));
  };
  Names all;
  for (const Selected& selected : selection) {
    const Names own = values_of(selected);
    if (selected.is_named && std::ranges::none_of(asked, [&](const auto& value) { return own.contains(value); })) {
      refuse(selected.test->name + " has no", asked.front(), own);
    }
    all.insert(own.begin(), own.end());
  }
  for (const std::string& value : asked) {
    if (!all.contains(value)) refuse("no selected test has the", value, all);
  }
}

}  // namespace

std::vector<Option> selection_flags(const Registry& registry) {
  std::vector<Option> flags{
      {.names = "--quick", .help = "Small sizes and few runs, with the same checks", .is_flag = true},
      {"--size", "One size in place of a test's own, such as 1000, 40M or 2^24-3"},
      {"--algorithm", "Names separated by commas, or all. Default: each test's first in 'weft list'"},
      {"--type", "The element type. Default: each test's first in 'weft list'"},
      {"--fill", "random or ones. Default: random"},
      {"--seed", "Of the random input. Default: 1"},
  };
  // Tests may share a name and differ in its meaning and default, so the defaults are left to each job.
  std::map<std::string, Option> own;
  for (const Test& test : registry.tests) {
    for (const Option& option : test.options) {
      std::string& help =
          own.try_emplace(key_of(option), Option{option.names, "", "", option.is_flag}).first->second.help;
      if (help.find(option.help) != std::string::npos) continue;
      help += fmt::format("{}For tests such as {}: {}", help.empty() ? "" : "\n", test.name, option.help);
    }
  }
  for (const auto& [key, option] : own) flags.push_back(option);
  return flags;
}

std::vector<Selected> select_tests(const Registry& registry, const Invocation& invocation) {
  const Arguments& arguments = invocation.arguments;
  std::vector<Selected> selection = match(registry, invocation.operands, invocation.runtime.device);

  Names flags{"--size", "--fill"};
  for (const Test& test : registry.tests) flags.merge(flags_of(test));
  for (const std::string& flag : flags) {
    if (arguments.has(flag)) require_flag(selection, flag);
  }
  if (arguments.has("--algorithm") && arguments.text("--algorithm") != "all") {
    require_values(selection, "algorithm", asked_algorithms(arguments), algorithms_of);
  }
  if (arguments.has("--type")) require_values(selection, "type", {arguments.text("--type")}, types_of);
  return selection;
}

std::vector<std::string> asked_algorithms(const Arguments& arguments) {
  if (!arguments.has("--algorithm")) return {};
  std::vector<std::string> names(1);
  for (const char letter : arguments.text("--algorithm")) {
    if (letter == ',') {
      names.emplace_back();
    } else {
      names.back() += letter;
    }
  }
  return names;
}

}  // namespace weft::harness
