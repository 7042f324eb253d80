#include "files/text_table.hpp"

#include "files/cells.hpp"
#include "files/number_text.hpp"
#include "files/text_encoding.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace weft::workloads {
namespace {

using Cells = std::vector<std::string_view>;
using Kind = NumberText::Kind;
using Mark = NumberText::Mark;
constexpr std::size_t npos = std::string_view::npos;

/// A piece of the file, and the line it is on. Line 0 means none.
struct Excerpt {
  std::string_view text;
  std::size_t line = 0;
};

bool is_number(std::string_view cell) { return read_number(cell).kind != Kind::other; }
bool is_filled(std::string_view cell) { return !cell.empty(); }

/// In a title these are punctuation or prose. With nothing else on their line, they stand for missing values.
bool is_placeholder(std::string_view word) {
  constexpr std::array<std::string_view, 5> placeholders{"-", "--", "\u2014", ".", "missing"};
  return std::ranges::any_of(placeholders, [&](std::string_view sign) { return equals_ignoring_case(word, sign); });
}

/// The runs of a line between separators of any kind. A comma parts them only if `separator` says so.
Cells words_of(std::string_view content, Separator separator) {
  const std::string_view between = separator == Separator::comma ? " \t;|\"," : " \t;|\"";
  Cells words;
  for (std::size_t begin = content.find_first_not_of(between); begin != npos;) {
    const std::size_t end = content.find_first_of(between, begin);
    words.push_back(content.substr(begin, end - begin));
    begin = content.find_first_not_of(between, end);
  }
  return words;
}

class TableParser {
 public:
  TableParser(std::string name, const TextRequest& request)
      : name_(std::move(name)), request_(request), read_cell_(cell_reader(request.type)) {}

  TextTable parse(std::string_view text) && {
    for (std::size_t line = 1; !text.empty(); ++line) {
      const std::size_t end = std::min(text.find('\n'), text.size());
      whole_line_ = text.substr(0, end);
      const Excerpt content{content_of(whole_line_), line};
      text.remove_prefix(std::min(end + 1, text.size()));
      if (rows_ == 0) separator_ = separator_of(content.text);
      split_cells(content.text, separator_, cells_);
      if (content.text == R"("")" && missing_line_ == 0) missing_line_ = line;
      if (cells_.empty()) continue;
      if (rows_ == 0 && !begins_numbers(content)) continue;
      if (rows_ == 0) allocate(text);
      add_row(content);
    }
    if (rows_ == 0) {
      read_heading();
      if (heading_.size() > 1) refuse_file(name_, "it has several lines of text and no numbers");
      allocate({});
    }
    table_.values.reshape({rows_, columns_});
    check_whole();
    return std::move(table_);
  }

 private:
  /// What no single row shows.
  void check_whole() {
    if (columns_ == 1 && missing_line_ != 0) refuse_line(name_, missing_line_, "its cell is empty");
    if (request_.is_vector && rows_ == 1 && indent_ > 0 && table_.header.size() != columns_) {
      refuse_line(name_, first_line_, "cell 1 is empty");
    }
    if (request_.is_vector && rows_ > 1 && columns_ > 1) {
      refuse_file(name_, "its shape is " + shape_text({rows_, columns_}) + ", but one row or one column is needed" +
                             comma_advice());
    }
    check_decimal_marks();
    if (shifted_line_ != 0 && are_tabs_regular_) {
      refuse_line(name_, shifted_line_, "a cell between tabs is empty");
    }
  }

  /// Whether this is the first row of numbers. If not, it joins the heading.
  bool begins_numbers(Excerpt content) {
    if (!std::ranges::all_of(cells_, [](std::string_view cell) { return cell.empty() || is_number(cell); })) {
      heading_.push_back(content);
      missing_line_ = 0;
      return false;
    }
    indent_ = std::ranges::find_if(cells_, is_filled) - cells_.begin();
    columns_ = cells_.size() - indent_;
    first_line_ = content.line;
    read_heading();
    return true;
  }

  /// For the first row and as many as `rest` can begin: a row is stored up to the cell that it is refused for.
  void allocate(std::string_view rest) {
    const std::size_t lines = std::ranges::count(rest, '\n') + 1;
    const std::size_t least_row_bytes = 2 * columns_;
    const std::size_t rows =
        columns_ == 0 ? 0 : 1 + std::min(lines, (rest.size() + least_row_bytes - 1) / least_row_bytes);
    table_.values = Array(request_.type, {rows, columns_}, name_);
    next_value_ = table_.values.bytes().data();
  }

  void read_heading() {
    Cells cells;
    for (const Excerpt content : heading_) {
      refuse_if_data(content);
      split_cells(content.text, columns_ > 0 ? separator_ : separator_of(content.text), cells);
      if (separator_ == Separator::blanks && cells.size() != columns_ && content.text.find('\t') == npos) {
        split_cells(content.text, separator_of(content.text), cells);
      }
      const auto filled = std::ranges::find_if(cells, is_filled);
      cells.erase(cells.begin(), std::min(filled, cells.begin() + std::min(indent_, cells.size())));
      if (cells.size() == columns_ || table_.header.size() != columns_ || columns_ == 0) {
        table_.header.assign(cells.begin(), cells.end());
        table_.header_line = content.line;
      }
    }
  }

  /// A row of numbers with a mistake in it must not pass for a title.
  void refuse_if_data(Excerpt content) const {
    for (const Separator separator : {separator_, separator_of(content.text)}) {
      const Cells words = words_of(content.text, separator);
      const bool is_missing_row = words.size() == columns_ && std::ranges::all_of(words, is_placeholder);
      const std::size_t likely = is_missing_row ? words.size() : std::ranges::count_if(words, resembles_number);
      const bool has_shape = words.size() == columns_ && std::ranges::any_of(words, is_number);
      const bool is_mostly_numbers = 2 * likely >= std::max(columns_, words.size()) || likely == words.size();
      if (likely == 0 || !(has_shape || is_mostly_numbers || likely >= columns_)) continue;
      const auto word = std::ranges::find_if_not(words, is_number);
      refuse_line(
          name_, content.line,
          (word != words.end() ? quoted_excerpt(*word) + " is not a number"
                               : quoted_excerpt(content.text) + " is not a row of numbers with one kind of separator") +
              " (if this line is a title, begin it with #)");
    }
  }

  void add_row(Excerpt content) {
    const auto first = std::find_if(cells_.begin(), cells_.begin() + std::min(indent_, cells_.size()), is_filled);
    if (cells_.size() != indent_ + columns_ || first != cells_.begin() + indent_) refuse_row(content);
    for (std::size_t i = indent_; i < cells_.size(); ++i) {
      read_value({cells_[i], content.line}, i, next_value_);
      next_value_ += size_of(request_.type);
    }
    ++rows_;
    if (request_.keeps_lines) table_.lines.push_back(content.line);
    if (separator_ == Separator::comma) check_commas(content);
    if (separator_ == Separator::blanks) check_tabs(content);
  }

  /// A cell that is no number explains more than the row's length does.
  [[noreturn]] void refuse_row(Excerpt content) {
    std::size_t count = 0;
    std::array<std::byte, sizeof(double)> ignored{};
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (i < indent_ && cells_[i].empty()) continue;
      read_value({cells_[i], content.line}, i, ignored.data());
      ++count;
    }
    refuse_line(name_, content.line,
                "the row has " + std::to_string(count) + " numbers, but line " + std::to_string(first_line_) +
                    (count != columns_ ? " has " + std::to_string(columns_) : " has them in other columns") +
                    comma_advice());
  }

  /// A column of numbers such as 1,5 looks just like two columns.
  [[nodiscard]] std::string comma_advice() const {
    const bool has_commas = separator_ == Separator::comma && columns_ == 2;
    return has_commas && request_.is_vector ? " (if its commas mark decimals, replace them by points)" : "";
  }

  void read_value(Excerpt cell, std::size_t column, std::byte* value) {
    const NumberText number = read_cell_(cell.text, value);
    if (number.kind != Kind::number &&
        !(number.kind == Kind::not_finite && request_.allows_non_finite && is_floating(request_.type))) {
      refuse_cell(cell, column, number.kind);
    }
    if (Excerpt& first = first_with(number.mark); first.line == 0) first = cell;
  }

  [[noreturn]] void refuse_cell(Excerpt cell, std::size_t column, Kind kind) const {
    const std::string type =
        (request_.type == ElementType::float64 ? "a " : "") + std::string(type_name(request_.type));
    std::string cause = " is not a number";
    if (kind == Kind::not_finite) {
      cause = " is not a finite number" + (request_.allows_non_finite ? request_.advice : "");
    }
    if (kind == Kind::out_of_range) cause = " is out of the range of " + type + request_.advice;
    if (kind == Kind::fractional) cause = " is not a whole number, as " + type + " needs" + request_.advice;
    refuse_line(
        name_, cell.line,
        cell.text.empty() ? "cell " + std::to_string(column + 1) + " is empty" : quoted_excerpt(cell.text) + cause);
  }

  Excerpt& first_with(Mark mark) { return first_marks_[static_cast<std::size_t>(mark)]; }

  /// A number with one of two marks, the sure one if any has it.
  Excerpt first_with(Mark sure, Mark unsure) { return first_with(first_with(sure).line != 0 ? sure : unsure); }

  void check_decimal_marks() {
    const Excerpt point = first_with(Mark::point, Mark::point_or_thousands);
    const Excerpt comma = first_with(Mark::comma, Mark::comma_or_thousands);
    if (comma.line != 0 && point.line != 0) {
      refuse_line(name_, comma.line,
                  quoted_excerpt(comma.text) + " has a comma, but " + quoted_excerpt(point.text) + " on line " +
                      std::to_string(point.line) + " a point; use one decimal mark, and no thousands separators");
    }
    // Semicolons are what spreadsheets write where the comma marks decimals, and the point thousands.
    if (separator_ == Separator::semicolon) {
      if (point.line == 0 || first_with(Mark::point).line != 0) return;
      refuse_line(name_, point.line,
                  "the point in " + quoted_excerpt(point.text) +
                      " may mark decimals or thousands; between semicolons use decimal commas, and no points");
    }
    if (comma.line == 0 || first_with(Mark::comma).line != 0) return;
    refuse_line(name_, comma.line,
                "the comma in " + quoted_excerpt(comma.text) +
                    " may mark decimals or thousands; use a decimal point, and no thousands separators");
  }

  /// "1,5, 2,5" is two numbers or four.
  void check_commas(Excerpt content) {
    bool has_spaced = false;
    bool has_tight = false;
    bool was_tight = false;
    for (std::size_t i = indent_ + 1; i < cells_.size(); ++i) {
      const bool is_tight = cells_[i].data() == cells_[i - 1].data() + cells_[i - 1].size() + 1;
      if (is_tight && was_tight) return;
      has_spaced |= cells_[i].data()[-1] == ' ';
      has_tight |= is_tight && is_digit(cells_[i].front());
      was_tight = is_tight;
    }
    if (has_spaced && has_tight && first_with(Mark::point, Mark::point_or_thousands).line == 0) {
      refuse_line(name_, content.line,
                  "its commas may part numbers or mark decimals; space them all alike, or use decimal points");
    }
  }

  /// Tabs may pad columns, so a run of them is one separator. But where every row has as many tabs and they fall in
  /// different places, they are a spreadsheet's and some cells are empty.
  void check_tabs(Excerpt content) {
    if (content.text.find('\t') == npos) {
      are_tabs_regular_ = false;
      return;
    }
    tabs_before_.clear();
    std::size_t tabs = 0;
    std::string_view rest = whole_line_;
    for (const std::string_view cell : cells_) {
      const std::string_view gap = rest.substr(0, cell.data() - rest.data());
      if (gap == " " && !tabs_before_.empty() && is_digit(gap.data()[-1]) &&
          std::ranges::find_if_not(cell, is_digit) - cell.begin() == 3) {
        refuse_line(name_, content.line,
                    "the space before " + quoted_excerpt(cell) + " may part numbers or group thousands");
      }
      tabs_before_.push_back(tabs += std::ranges::count(gap, '\t'));
      rest.remove_prefix(gap.size() + cell.size());
    }
    tabs += std::ranges::count(rest, '\t');
    tabs_before_.push_back(tabs);
    if (rows_ == 1) first_tabs_before_ = tabs_before_;
    if (!are_tabs_regular_ || tabs_before_ == first_tabs_before_) return;
    are_tabs_regular_ = tabs == first_tabs_before_.back() && tabs >= cells_.size();
    if (shifted_line_ == 0) shifted_line_ = content.line;
  }

  std::string name_;
  const TextRequest& request_;
  CellReader read_cell_;
  TextTable table_;
  std::byte* next_value_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t first_line_ = 0;
  std::vector<Excerpt> heading_;
  std::string_view whole_line_;
  Cells cells_;
  Separator separator_ = Separator::blanks;  ///< That of the first row of numbers.
  std::size_t indent_ = 0;                   ///< The empty cells that begin every row.
  std::array<Excerpt, 5> first_marks_;
  std::vector<std::size_t> tabs_before_;  ///< Each cell, then the line's end.
  std::vector<std::size_t> first_tabs_before_;
  bool are_tabs_regular_ = true;
  std::size_t shifted_line_ = 0;
  std::size_t missing_line_ = 0;  ///< The first with only "", as CSV writers put for a single column's missing value.
};

}  // namespace

TextTable parse_text(InputFile file, const TextRequest& request) {
  TableParser parser(file.name, request);
  return std::move(parser).parse(plain_text(std::move(file)));
}

}  // namespace weft::workloads
