#include "files/array.hpp"
#include "files/column_layout.hpp"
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

void give_rank(Array& array, const ArrayRequest& request) {
  const std::size_t rank = request.rank;
  const Shape shape = array.shape();
  if (rank == 0 || rank == shape.size()) return;
  const auto long_sides = std::ranges::count_if(shape, [](std::size_t extent) { return extent != 1; });
  if (rank == 1 && (long_sides <= 1 || array.size() == 0)) return array.reshape({array.size()});
  refuse_file(array.name(), "its shape is " + shape_text(shape) + ", but " +
                                (rank == 1 ? "one row or one column is" : std::to_string(rank) + " dimensions are") +
                                " needed" +
                                (request.column && shape.size() == 2 ? "; choose a column with --column NUMBER" : ""));
}

Array column_of(Array table, const std::string& column) {
  if (column.empty()) return table;
  const std::optional<std::size_t> index = column_index(column);
  if (!index) refuse_file(table.name(), "a .npy file has no names for its columns; give --column a number");
  const Shape& shape = table.shape();
  const std::size_t columns = shape.size() == 2 ? shape.back() : 1;
  if (shape.size() > 2 || *index >= columns) {
    refuse_file(table.name(), "its shape is " + shape_text(shape) + ", so it has no column " + column);
  }
  Array values(table.type(), {table.size() / columns}, table.name());
  const std::size_t size = size_of(table.type());
  for (std::size_t row = 0; row < values.size(); ++row) {
    std::copy_n(&table.bytes()[(row * columns + *index) * size], size, &values.bytes()[row * size]);
  }
  return values;
}

Array read_text(InputFile file, const ArrayRequest& request) {
  const bool has_choice = !request.type && request.types.size() > 1;
  Array array =
      parse_text(std::move(file),
                 {.type = request.type.value_or(request.types.front()),
                  .allows_non_finite = request.allows_non_finite,
                  .is_vector = request.rank == 1,
                  .column = request.column,
                  .advice = has_choice ? " (" + request.type_flag + " takes " + listed(request.types) + ")" : ""})
          .values;
  if (request.rank == 0 && array.shape().back() <= 1) array.reshape({array.size()});
  return array;
}

Array read_stream(InputStream input, const ArrayRequest& request) {
  require_listed_type(request);
  Array array = is_npy(input) ? converted(column_of(read_npy(input), request.column.value_or("")), request)
                              : read_text(std::move(input).rest(), request);
  give_rank(array, request);
  return array;
}

}  // namespace

void require_listed_type(const ArrayRequest& request) {
  if (!request.type || std::ranges::count(request.types, *request.type) != 0) return;
  throw InputError(request.type_flag + ": this command takes " + listed(request.types) + ", not " +
                   std::string(type_name(*request.type)));
}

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

Option column_option(const std::string& of) {
  return {.names = "--column",
          .help = "Read only this column of " + of + ": its name in the header, or its number from 1"};
}

std::string wanted_column(const Arguments& arguments) {
  if (!arguments.has("--column")) return "";
  const std::string& column = arguments.text("--column");
  if (column.find_first_not_of('0') != std::string::npos) return column;
  throw InputError("--column must be a name or a number from 1, not '" + column + "'");
}

Array read_array(const std::string& path, const ArrayRequest& request) {
  return read_stream(InputStream(path), request);
}

Array parse_array(InputFile file, const ArrayRequest& request) {
  return read_stream(InputStream(std::move(file)), request);
}

}  // namespace weft::workloads
