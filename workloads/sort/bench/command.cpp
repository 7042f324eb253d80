#include "sort/bench/command.hpp"

#include "files/array.hpp"
#include "interface/chosen.hpp"
#include "interface/errors.hpp"
#include "sort/cpu_sort.hpp"
#include "support/free_memory.hpp"
#include "support/launch_and_sync.hpp"

#include <weft/kernels/detail/textbook.hpp>

#include <algorithm>
#include <numeric>
#include <optional>

namespace weft::workloads::sorting {
namespace {

constexpr auto key_types = types_of<std::int32_t, std::uint32_t, float>;
constexpr auto value_types = types_of<std::int32_t, std::uint32_t, std::int64_t, std::uint64_t, float, double>;

void check_value_options(const Arguments& arguments) {
  if (arguments.has("--values") && !arguments.has("--values-output")) {
    throw InputError("--values needs --values-output, for the sorted values");
  }
  if (!arguments.has("--values")) {
    if (arguments.has("--values-type")) throw InputError("--values-type needs --values");
  } else {
    require_separate_inputs(arguments, "--input", "--values");
  }
}

void list_files(const Arguments& arguments, FileUses& uses) {
  inputs_and_output({"--input", "--values"})(arguments, uses);
  add_file(uses, arguments, "--values-output", Access::result, {"--values"});
}

std::optional<Array> read_values(const Arguments& arguments, const Array& keys) {
  if (!arguments.has("--values")) return std::nullopt;
  Array values = read_array(arguments.text("--values"), {.types = value_types,
                                                         .type = wanted_type(arguments, "--values-type"),
                                                         .rank = 1,
                                                         .allows_non_finite = true,
                                                         .type_flag = "--values-type"});
  if (values.size() != keys.size()) {
    throw InputError(keys.name() + " has " + std::to_string(keys.size()) + " keys, but " + values.name() + " has " +
                     std::to_string(values.size()) + " values");
  }
  return values;
}

/// Values of any width follow their keys by way of the indices.
Array gathered(const Array& values, std::span<const std::uint32_t> indices) {
  Array result(values.type(), values.shape(), "the sorted values");
  const auto gather = [&]<std::size_t Width>() {
    const std::byte* const from = values.bytes().data();
    std::byte* to = result.bytes().data();
    for (const std::size_t index : indices) to = std::copy_n(from + index * Width, Width, to);
  };
  size_of(values.type()) == 4 ? gather.operator()<4>() : gather.operator()<8>();
  return result;
}

void sort_on_cpu(TaskSystem& tasks, const kernels::SortJob& job, bool is_split) {
  const std::size_t threads = tasks.variant() == Variant::serial ? 1 : tasks.threads();
  kernels::SortPlan plan = is_split ? kernels::plan_split_sort(job, threads) : kernels::plan_sort(job, threads);
  if (plan.scratch_bytes > free_memory()) {
    throw InputError("sorting " + std::to_string(job.keys.size()) + " keys takes another " +
                     std::to_string(plan.scratch_bytes >> 20) + " MiB of memory, which is not free");
  }
  const Scratch scratch = host_scratch(plan.scratch_bytes);
  launch_and_sync(tasks, [&] { launch_plan(tasks, job, std::move(plan), scratch, {}); });
}

}  // namespace

bool names_split(const std::string& algorithm) {
  return chosen<bool>("--algorithm", algorithm, {{"tuned", false}, {"split", true}});
}

void sort_files(const Arguments& arguments, const Sorter& sorter) {
  const bool is_split = names_split(arguments.text("--algorithm"));
  check_value_options(arguments);
  OutputFile output(arguments.text("--output"));
  std::optional<OutputFile> values_output;
  if (arguments.has("--values-output")) values_output.emplace(arguments.text("--values-output"));

  Array keys = read_array(arguments.text("--input"), {.types = key_types,
                                                      .type = wanted_type(arguments),
                                                      .rank = 1,
                                                      .allows_non_finite = true,
                                                      .column = wanted_column(arguments)});
  std::optional<Array> values = read_values(arguments, keys);
  if (keys.size() > UINT32_MAX && (is_split || values_output)) {
    throw InputError(keys.name() + " has 2^32 keys or more, too many for split or for values");
  }
  Array index_array(ElementType::uint32, {values_output ? keys.size() : 0}, "the keys' indices");
  const std::span<std::uint32_t> indices = index_array.values<std::uint32_t>();
  std::iota(indices.begin(), indices.end(), 0U);

  keys.visit<std::int32_t, std::uint32_t, float>(
      [&]<class Key>(std::span<Key> array) { sorter(job_for<Key>(array, array, indices, indices), is_split); });
  if (values) values = gathered(*values, indices);
  // New keys beside old values would lose which belongs to which.
  draft_array(output, keys);
  if (values_output) write_array(*values_output, values ? *values : index_array);
  output.commit();
}

Command sort_command() {
  return {
      .name = "sort",
      .summary = "Sort a file of 32-bit numbers, and values along with them",
      .example = "weft sort --input keys.txt -o sorted.txt",
      .options = {{.names = "--input", .help = "The keys: text or .npy, or - for standard input", .is_required = true},
                  {.names = "-o,--output", .help = "The sorted keys: .npy or text", .is_required = true},
                  type_option(key_types),
                  column_option("--input"),
                  {.names = "--values", .help = "A value for each key"},
                  {.names = "--values-type", .help = "The values' type: int32, uint32, int64, uint64, float or double"},
                  {.names = "--values-output",
                   .help = "The values in their keys' order; without --values, each key's index in the input"},
                  {.names = "--algorithm", .help = "tuned or split", .default_value = "tuned"}},
      .files = list_files,
      .prefers_cpu = [](const Arguments&) { return true; },  // Reading the file takes longer than either sort.
      .cpu =
          [](const Arguments& arguments, Context& context, std::ostream&) {
            sort_files(arguments, std::bind_front(sort_on_cpu, std::ref(context.tasks)));
            return true;
          }};
}

}  // namespace weft::workloads::sorting
