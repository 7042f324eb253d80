#pragma once

#include "compaction/bench/benchmark.hpp"
#include "interface/registry.hpp"
#include "scan/bench/vector_files.hpp"

namespace weft::workloads::compaction {

/// What `weft compact` or `weft repeats` is asked to do.
struct FileJob {
  Rule rule;
  bool is_by_scan;
  Array input;
  Array output{rule == Rule::repeats ? ElementType::int64 : input.type(), {input.size()}};

  /// The selection between two arrays like these, which may lie on a device.
  [[nodiscard]] kernels::Selection between(const std::byte* from, std::byte* to) {
    return scan::visit_vector(input, [&]<class T>(std::span<T> like) {
      const std::span values(reinterpret_cast<const T*>(from), like.size());
      return rule == Rule::repeats
                 ? kernels::Selection::repeats(values, std::span(reinterpret_cast<std::int64_t*>(to), like.size()))
                 : kernels::Selection::non_zeros(values, std::span(reinterpret_cast<T*>(to), like.size()));
    });
  }
};

/// `what` is what it writes, for the help.
[[nodiscard]] Command select_command(Rule rule, const std::string& name, const std::string& what);
std::size_t select_on_gpu(Context& context, FileJob& job);

/// The command, given a device's way to fill the front of a job's output. That returns the count.
inline Command::Run command_running(Rule rule, std::size_t (*select)(Context&, FileJob&)) {
  return [rule, select](const Arguments& arguments, Context& context, std::ostream& /*out*/) {
    const bool is_by_scan = goes_by_scan(arguments.text("--algorithm"));
    OutputFile file(arguments.text("--output"));
    FileJob job{rule, is_by_scan, scan::read_vector(arguments)};
    job.output.reshape({select(context, job)});
    write_array(file, job.output);
    return true;
  };
}

}  // namespace weft::workloads::compaction
