#pragma once

#include "benchmarks/pipeline/pipeline.hpp"

#include <weft/task_system.hpp>

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

namespace weft::workloads::pipeline {

/// Seeded logs in a temporary folder, which goes with this. A log has from a half to one and a half times `mean_lines`,
/// of which about a quarter are failures.
class SampleLogs {
 public:
  /// Throws `Unavailable` if there is no room for them.
  SampleLogs(TaskSystem& tasks, std::size_t count, std::size_t mean_lines, std::uint64_t seed);

  [[nodiscard]] std::span<const std::filesystem::path> paths() const noexcept { return paths_; }
  /// From the numbers before they were text, filtered and sorted by the standard library.
  [[nodiscard]] std::span<const latency::Summary> summaries() const noexcept { return summaries_; }
  [[nodiscard]] std::size_t most_lines() const noexcept { return most_lines_; }

 private:
  struct Folder {
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::filesystem::path path;
  };

  Folder folder_;
  std::size_t most_lines_;
  std::vector<std::filesystem::path> paths_;
  std::vector<latency::Summary> summaries_;
};

}  // namespace weft::workloads::pipeline
