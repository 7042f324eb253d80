#include "conv/bench/conv.hpp"
#include "files/array.hpp"
#include "interface/errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace weft::workloads::conv {
namespace {

constexpr std::size_t most_dimensions = 3;

Array read_floats(const std::string& path, bool allows_non_finite, std::optional<std::string> column = {}) {
  Array array =
      read_array(path, {.types = types_of<float>, .allows_non_finite = allows_non_finite, .column = std::move(column)});
  if (array.shape().size() > most_dimensions) {
    throw InputError(fmt::format("{}: its shape is {}, but conv takes at most {} dimensions", array.name(),
                                 shape_text(array.shape()), most_dimensions));
  }
  return array;
}

ConvSides sides_of(Shape shape) {
  shape.insert(shape.begin(), most_dimensions - shape.size(), 1);
  return {shape[0], shape[1], shape[2]};
}

bool is_line(const Array& array) {
  return std::ranges::count_if(array.shape(), [](std::size_t side) { return side != 1; }) <= 1;
}

/// The operands but for the output. Throws an InputError if the filter does not suit the input.
ConvOperands operands_of(const Array& input, const Array& filter) {
  const auto is_bad = [](std::size_t side) { return side % 2 == 0 || side > kernels::conv_widest_filter; };
  if (std::ranges::any_of(filter.shape(), is_bad)) {
    throw InputError(fmt::format("{}: the filter's shape is {}, but each side must be odd and at most {}",
                                 filter.name(), shape_text(filter.shape()), kernels::conv_widest_filter));
  }
  const std::size_t rank = input.shape().size();
  const std::size_t filter_rank = filter.shape().size();
  // People save a vector as a row or as a column.
  const bool are_vectors = std::min(rank, filter_rank) == 1 && is_line(input) && is_line(filter);
  if (rank != filter_rank && !are_vectors && filter.size() != 1) {
    throw InputError(fmt::format("{} is {}D ({}) and {} is {}D ({}), but the filter must have the input's dimensions",
                                 input.name(), rank, shape_text(input.shape()), filter.name(), filter_rank,
                                 shape_text(filter.shape())));
  }
  const auto sides = [&](const Array& array) { return sides_of(are_vectors ? Shape{array.size()} : array.shape()); };
  return {input.values<float>(), sides(input), filter.values<float>(), sides(filter), {}};
}

/// Whether the CPU would be done before a GPU has started. The files' sizes stand for the elements and the taps.
bool is_small(const Arguments& arguments) {
  double multiplies = 1;
  for (const char* option : {"--input", "--filter"}) {
    std::error_code error;
    multiplies *= static_cast<double>(std::filesystem::file_size(arguments.text(option), error)) / sizeof(float);
    if (error) return false;
  }
  return multiplies < 2e10;
}

void convolve_on_cpu(Context& context, Method method, const ConvOperands& operands) {
  context.tasks.wait(launch(context.tasks, method, operands));
}

}  // namespace

Command::Run command_with(Convolve convolve) {
  return [convolve](const Arguments& arguments, Context& context, std::ostream& /*out*/) {
    const Method method = method_named(arguments.text("--algorithm"));
    require_separate_inputs(arguments, "--input", "--filter");
    OutputFile file(arguments.text("--output"));
    // A weight that is not finite would make NaN of the zeros around the input.
    const Array filter = read_floats(arguments.text("--filter"), false);
    const Array input = read_floats(arguments.text("--input"), true, wanted_column(arguments));
    ConvOperands operands = operands_of(input, filter);
    Array output(type_of<float>, input.shape());
    operands.output = output.values<float>();
    convolve(context, method, operands);
    write_array(file, output);
    return true;
  };
}

Command describe_command() {
  return {
      .name = "conv",
      .summary = "Convolve a signal, an image or a volume with a filter",
      .example = "weft conv --input IN.npy --filter F.npy -o OUT.npy",
      .options = {{.names = "--input", .help = "1 to 3 dimensions, as .npy or text", .is_required = true},
                  {.names = "--filter",
                   .help = "As many dimensions, each odd and at most 15. It is not flipped",
                   .is_required = true},
                  {.names = "-o,--output", .help = "Floats in the input's shape: .npy, or text", .is_required = true},
                  column_option("--input"),
                  {.names = "--algorithm", .help = "tuned or naive", .default_value = "tuned"}},
      .files = inputs_and_output({"--input", "--filter"}),
      .prefers_cpu = is_small,
      .cpu = command_with(convolve_on_cpu),
  };
}

}  // namespace weft::workloads::conv
