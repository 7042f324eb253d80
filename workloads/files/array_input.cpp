#include "files/array.hpp"
#include "files/conversion.hpp"
#include "files/npy.hpp"
#include "files/text_table.hpp"
#include "interface/errors.hpp"

#include <algorithm>
#include <utility>

namespace weft::workloads {
namespace {

std::string listed(std::span<const ElementType> types) {
  std::string text;
  for (std::size_t i = 0; i < types.size(); ++i) {
    if (i > 0) text += i + 1 == types.size() ? " or " : ", ";
    text += type_name(types[i]);
  }
  return text;
}

void give_rank(Array& array, std::size_t rank) {
  const Shape shape = array.shape();
  if (rank == 0 || rank == shape.size()) return;
  const auto long_sides = std::ranges::count_if(shape, [](std::size_t extent) { return extent != 1; });
  if (rank == 1 && (long_sides <= 1 || array.size() == 0)) return array.reshape({array.size()});
  refuse_file(array.name(), "its shape is " + shape_text(shape) + ", but " +
                                (rank == 1 ? "one row or one column is" : std::to_string(rank) + " dimensions are") +
                                " needed");
}

Array read_text(InputFile file, const ArrayRequest& request) {
  const bool has_choice = !request.type && request.types.size() > 1;
  Array array =
      parse_text(std::move(file),
                 {.type = request.type.value_or(request.types.front()),
                  .allows_non_finite = request.allows_non_finite,
                  .is_vector = request.rank == 1,
                  .advice = has_choice ? " (" + request.type_flag + " takes " + listed(request.types) + ")" : ""})
          .values;
  if (request.rank == 0 && array.shape().back() <= 1) array.reshape({array.size()});
  return array;
}

Array read_stream(InputStream input, const ArrayRequest& request) {
  if (request.type && std::ranges::count(request.types, *request.type) == 0) {
    throw InputError(request.type_flag + ": this command takes " + listed(request.types) + ", not " +
                     std::string(type_name(*request.type)));
  }
  Array array = is_npy(input) ? converted(read_npy(input), request) : read_text(std::move(input).rest(), request);
  give_rank(array, request.rank);
  return array;
}

}  // namespace

void require_separate_inputs(const Arguments& arguments, const std::string& one, const std::string& other) {
  if (arguments.text(one) != "-" || arguments.text(other) != "-") return;
  throw InputError("only one of " + one + " and " + other + " can be standard input");
}

Option type_option(std::span<const ElementType> types) {
  return {.names = "--type",
          .help = "Read the values as " + listed(types) + ". Default: a .npy file's own type, and " +
                  std::string(type_name(types.front())) + " for text"};
}

std::optional<ElementType> wanted_type(const Arguments& arguments, const std::string& flag) {
  if (!arguments.has(flag)) return std::nullopt;
  return type_named(arguments.text(flag), flag);
}

Array read_array(const std::string& path, const ArrayRequest& request) {
  return read_stream(InputStream(path), request);
}

Array parse_array(InputFile file, const ArrayRequest& request) {
  return read_stream(InputStream(std::move(file)), request);
}

}  // namespace weft::workloads
