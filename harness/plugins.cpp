#include "plugins.hpp"

#include "cli/command_line.hpp"

#include <weft/workloads/plugin.hpp>

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>

namespace weft::harness {
namespace {

using workloads::InputError;
using workloads::Path;
using workloads::Test;
using workloads::detail::PluginStamp;

/// The loader maps a file without looking at its length, and one that is cut off would kill the process.
void require_whole_library(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InputError(std::strerror(errno));
  Elf64_Ehdr header{};
  if (!file.read(reinterpret_cast<char*>(&header), sizeof header) ||
      std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) {
    throw InputError("it is no shared library");
  }
  if (header.e_shoff + std::uint64_t{header.e_shnum} * header.e_shentsize > std::filesystem::file_size(path)) {
    throw InputError("the file is cut off");
  }
}

void require_own_interface(const PluginStamp& stamp) {
  constexpr PluginStamp own;
  if (stamp.version != own.version) {
    throw InputError("it was built for version " + std::to_string(stamp.version) +
                     " of the plug-in interface, and this weft has version " + std::to_string(own.version) +
                     "; rebuild it against this weft's headers");
  }
  if (stamp.layout != own.layout) {
    throw InputError("it was built with other weft headers or another standard library, or with _GLIBCXX_DEBUG");
  }
}

std::vector<Test> tests_of(const std::string& path) {
  require_whole_library(path);
  // The loader would look for a name with no slash in the system's folders.
  const std::filesystem::path file = std::filesystem::absolute(path);
  void* library = dlopen(file.c_str(), RTLD_NOW);
  const std::string failure = library == nullptr ? dlerror() : "";
  // A plug-in for another version may call functions that are not here, and its stamp explains that better.
  if (library == nullptr) library = dlopen(file.c_str(), RTLD_LAZY);
  if (library == nullptr) throw InputError(failure);

  const auto* const stamp = static_cast<const PluginStamp*>(dlsym(library, "weft_plugin_stamp"));
  if (stamp != nullptr) require_own_interface(*stamp);
  const auto add_tests = reinterpret_cast<void (*)(std::vector<Test>&)>(dlsym(library, "weft_plugin_tests"));
  if (stamp == nullptr || add_tests == nullptr) throw InputError("it is no weft plug-in, since it has no WEFT_PLUGIN");
  if (!failure.empty()) throw InputError(failure);

  std::vector<Test> tests;
  add_tests(tests);
  if (tests.empty()) throw InputError("it adds no test");
  return tests;
}

/// Fills in what a plug-in may leave out, and refuses what the program could not run.
void complete(Test& test, const workloads::Registry& registry) {
  const auto refuse = [&](const std::string& cause) { throw InputError("its test '" + test.name + "' " + cause); };
  const auto fits_a_name = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.'; };
  if (test.name.empty() || test.name.front() == '-' || !std::ranges::all_of(test.name, fits_a_name)) {
    refuse("needs a name of letters, digits, '_', '.' and, after the first, '-'");
  }
  if (std::ranges::count(registry.tests, test.name, &Test::name) > 0) refuse("has the name of another test");
  if (!test.cpu.make && !test.cuda.make) refuse("has neither cpu.make nor cuda.make");
  for (Path* path : {&test.cpu, &test.cuda}) {
    if (!path->make && !path->algorithms.empty()) refuse("has algorithms on a device for which it has no make");
    if (!path->make) continue;
    if (path->algorithms.empty()) path->algorithms = {{"default"}};
    if (!test.size_unit.empty() && path->sizes.empty()) refuse("has a size_unit but no sizes");
  }
  for (const workloads::Option& option : test.options) {
    const std::string which = "has the option '" + option.names + "', which ";
    if (!option.names.starts_with('-')) refuse(which + "does not begin with '-'");
    // Tests that share an option share its place on the command line.
    for (const Test& other : registry.tests) {
      const auto same = std::ranges::find(other.options, key_of(option), key_of);
      if (same != other.options.end() && (same->is_flag != option.is_flag || same->names != option.names)) {
        refuse(which + other.name + " has in another form");
      }
    }
  }
}

}  // namespace

std::vector<std::string> take_plugin_paths(std::vector<std::string>& args) {
  constexpr std::string_view joined_flag = "--plugin=";
  std::vector<std::string> paths;
  for (auto word = args.begin(); word != args.end() && *word != "--";) {
    if (word->starts_with(joined_flag)) {
      paths.push_back(word->substr(joined_flag.size()));
      word = args.erase(word);
    } else if (*word == "--plugin" && word + 1 != args.end()) {
      paths.push_back(word[1]);
      word = args.erase(word, word + 2);
    } else {
      ++word;
    }
  }
  return paths;
}

std::vector<std::string> load_plugins(const std::vector<std::string>& paths, workloads::Registry& registry) {
  std::vector<std::string> names;
  for (const std::string& path : paths) {
    try {
      for (Test& test : tests_of(path)) {
        complete(test, registry);
        names.push_back(registry.tests.emplace_back(std::move(test)).name);
      }
    } catch (const std::exception& error) {
      throw InputError("cannot use the plug-in '" + path + "': " + error.what());
    }
  }
  return names;
}

}  // namespace weft::harness
