#include "support/free_memory.hpp"

#include "interface/errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <limits>
#include <optional>

namespace weft::workloads {
namespace {

constexpr std::size_t unlimited = std::numeric_limits<std::size_t>::max();

/// Where one version of control groups keeps its figures.
struct Hierarchy {
  const char* controller;
  const char* mount;
  const char* limit;
  const char* usage;
  std::array<const char*, 2> cached;
};

constexpr Hierarchy version_1{"memory",
                              "/sys/fs/cgroup/memory",
                              "/memory.limit_in_bytes",
                              "/memory.usage_in_bytes",
                              {"total_active_file", "total_inactive_file"}};
constexpr Hierarchy version_2{"", "/sys/fs/cgroup", "/memory.max", "/memory.current", {"active_file", "inactive_file"}};

/// The number after the word `key` in a file, or with no key the number that it starts with.
std::optional<std::size_t> number_in(const std::string& path, const std::string& key = "") {
  std::ifstream file(path);
  for (std::string word; word != key && file >> word;) {
  }
  std::size_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

std::size_t room_in_group(const std::string& folder, const Hierarchy& hierarchy) {
  const std::optional<std::size_t> limit = number_in(folder + hierarchy.limit);
  if (!limit) return unlimited;
  std::size_t used = number_in(folder + hierarchy.usage).value_or(0);
  for (const char* key : hierarchy.cached) used -= std::min(used, number_in(folder + "/memory.stat", key).value_or(0));
  return *limit - std::min(*limit, used);
}

/// Every group above `group` binds too. A container may mount its own group as the top, and nothing below.
std::size_t room_in_hierarchy(const std::string& root, const Hierarchy& hierarchy, std::string group) {
  const std::string top = root + hierarchy.mount;
  std::size_t room = room_in_group(top, hierarchy);
  for (; group.starts_with('/'); group.erase(group.rfind('/'))) {
    room = std::min(room, room_in_group(top + group, hierarchy));
  }
  return room;
}

}  // namespace

std::size_t free_memory(const std::string& root) {
  const std::optional<std::size_t> available_kib = number_in(root + "/proc/meminfo", "MemAvailable:");
  std::size_t room = available_kib ? *available_kib * 1024 : unlimited;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string id, controller, group;
       std::getline(groups, id, ':') && std::getline(groups, controller, ':') && std::getline(groups, group);) {
    for (const Hierarchy& hierarchy : {version_1, version_2}) {
      if (controller == hierarchy.controller) room = std::min(room, room_in_hierarchy(root, hierarchy, group));
    }
  }
  return room;
}

void require_memory(std::size_t count, std::size_t item_bytes) {
  const std::size_t room = free_memory();
  if (count <= room / item_bytes) return;
  const double needed_mib = static_cast<double>(count) * static_cast<double>(item_bytes) / (1U << 20U);
  throw Unavailable(fmt::format("needs {:.0f} MiB of memory, and {} are free", needed_mib, room >> 20U));
}

}  // namespace weft::workloads
