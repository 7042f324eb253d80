// A plug-in with the fault that the environment names when it is asked for its tests.

#include <weft/workloads/plugin.hpp>

#include <cstdlib>

WEFT_PLUGIN(tests) {
  const char* const named = std::getenv("PLUGIN_FAULT");
  const std::string fault = named != nullptr ? named : "";
  if (fault == "throws") throw std::runtime_error("no licence");
  if (fault == "empty") return;
  weft::workloads::Test& test = tests.emplace_back();
  test.name = fault == "name" ? "a*" : "mine";
  if (fault == "sizes") test.size_unit = "bytes";
  if (fault == "option") test.options = {{"depth", ""}};
  if (fault == "flag") test.options = {{.names = "--depth", .help = "", .is_flag = true}};
  if (fault == "taken") test.options = {{"--seed", ""}};
  if (fault == "algorithms") test.cuda.algorithms = {{"tuned"}};
  if (fault == "make") return;
  test.cpu.make = [](auto&, auto&) -> std::unique_ptr<weft::workloads::Benchmark> {
    throw weft::workloads::Unavailable("not today");
  };
}
