#pragma once

#include "interface/registry.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace weft::harness {

/// One block of the table: a case of a test, with a row for each variant.
struct Job {
  const workloads::Test* test = nullptr;
  workloads::Case input{};
  std::vector<Variant> variants{};  ///< Never empty.
  bool is_textbook = false;
  bool is_default = false;      ///< The test's default algorithm, type and input, at any size.
  std::string obstacle{};       ///< Why it cannot run here, where that is known beforehand.
  std::string reference_exe{};  ///< The program whose times replace the references, if any.
};

[[nodiscard]] inline const workloads::Path& path_of(const workloads::Test& test, workloads::DeviceKind device) {
  return device == workloads::DeviceKind::cpu ? test.cpu : test.cuda;
}

[[nodiscard]] inline std::string_view name_of(workloads::DeviceKind device) {
  return device == workloads::DeviceKind::cpu ? "cpu" : "cuda";
}

[[nodiscard]] inline std::string_view name_of(workloads::Fill fill) {
  return fill == workloads::Fill::random ? "random" : "ones";
}

}  // namespace weft::harness
