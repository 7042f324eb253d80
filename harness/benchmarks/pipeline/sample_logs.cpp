#include "benchmarks/pipeline/sample_logs.hpp"

#include "files/output_file.hpp"
#include "interface/errors.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <random>
#include <string>
#include <system_error>

namespace weft::workloads::pipeline {
namespace {

constexpr std::size_t longest_line = 9;

/// Zero a quarter of the time, else below 2^8 to 2^23 with each as likely: a long tail, as latencies have.
std::uint32_t latency_from(std::uint64_t random) {
  if (random % 4 == 0) return 0;
  return static_cast<std::uint32_t>(random >> (41 + random / 4 % 16));
}

latency::Summary write_log(const std::filesystem::path& path, std::size_t lines, std::mt19937_64& random) {
  std::string text;
  std::vector<std::uint32_t> succeeded;
  for (std::size_t line = 0; line < lines; ++line) {
    const std::uint32_t value = latency_from(random());
    text.append(std::to_string(value)).push_back('\n');
    if (value != 0) succeeded.push_back(value);
  }
  OutputFile file(path);
  file.write(text);
  file.commit();
  std::ranges::sort(succeeded);
  return latency::summarise(succeeded);
}

}  // namespace

SampleLogs::Folder::Folder() {
  std::error_code error;
  std::string name = std::filesystem::temp_directory_path(error) / "weft-pipeline-XXXXXX";
  if (!error && mkdtemp(name.data()) == nullptr) error.assign(errno, std::generic_category());
  if (error) throw Unavailable("cannot make a temporary folder for the files: " + error.message());
  path = name;
}

SampleLogs::Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path, ignored);
}

SampleLogs::SampleLogs(TaskSystem& tasks, std::size_t count, std::size_t mean_lines, std::uint64_t seed)
    : most_lines_(mean_lines / 2 + mean_lines) {
  constexpr std::size_t disk_block = 4096;
  if (count > std::filesystem::space(folder_.path).available / (most_lines_ * longest_line + disk_block)) {
    throw Unavailable("the files may not fit in " + folder_.path.parent_path().string() + "; TMPDIR names another");
  }
  paths_.resize(count);
  summaries_.resize(count);
  const auto write = [&](std::size_t i) {
    std::mt19937_64 random(seed * count + i);
    paths_[i] = folder_.path / (std::to_string(i) + ".txt");
    summaries_[i] = write_log(paths_[i], mean_lines / 2 + random() % (mean_lines + 1), random);
  };
  tasks.run(count, write, {.name = "write sample logs", .writes = {paths_, summaries_}});
}

}  // namespace weft::workloads::pipeline
