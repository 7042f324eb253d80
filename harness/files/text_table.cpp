#include "files/text_table.hpp"

#include "files/cells.hpp"
#include "files/column_layout.hpp"
#include "files/number_text.hpp"
#include "files/plain_text.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace weft::workloads {
namespace {

using Kind = NumberText::Kind;
using Mark = NumberText::Mark;

/// A piece of the file, and the line it is on. Line 0 means none.
struct Excerpt {
  std::string_view text;
  std::size_t line = 0;
};

/// The runs of a line between separators of any kind. A comma parts them only if `separator` says so.
Cells words_of(std::string_view content, Separator separator) {
  const std::string_view between = separator == Separator::comma ? " \t\n;|\"," : " \t\n;|\"";
  Cells words;
  for (std::size_t begin = content.find_first_not_of(between); begin != npos;) {
    const std::size_t end = content.find_first_of(between, begin);
    words.push_back(content.substr(begin, end - begin));
    begin = content.find_first_not_of(between, end);
  }
  return words;
}

bool announces_total(std::string_view cell) {
  constexpr std::array<std::string_view, 4> labels{"total", "totals", "subtotal", "grand total"};
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::any_of(labels, [&](std::string_view label) { return equals_ignoring_case(cell, label); });
}

class TableParser {
 public:
  TableParser(std::string name, const TextRequest& request)
      : name_(std::move(name)), request_(request), read_cell_(cell_reader(request.type)) {}

  TextTable parse(std::string_view text) && {
    layout_ = find_layout(name_, text, request_.column.value_or(""));
    for (Lines lines(text); const std::optional<Line> line = lines.next();) {
      if (line->content == R"("")" && missing_line_ == 0) missing_line_ = line->number;
      if (!(layout_ ? pick_cells(*line) : take_cells(*line))) continue;
      if (rows_ == 0) begin_numbers(*line, lines.rest());
      add_row(*line);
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
    if (request_.is_vector && !layout_ && rows_ == 1 && indent_ > 0 && table_.header.size() != columns_) {
      refuse_line(name_, first_line_, "cell 1 is empty");
    }
    if (request_.is_vector && rows_ > 1 && columns_ > 1) {
      refuse_file(name_, "its shape is " + shape_text({rows_, columns_}) + ", but one row or one column is needed" +
                             column_advice() + comma_advice());
    }
    check_decimal_marks();
    if (shifted_line_ != 0 && are_tabs_regular_) {
      refuse_line(name_, shifted_line_, "a cell between tabs is empty");
    }
  }

  /// Puts a row's numbers in `cells_`. False for a line that has none; if it has text, it joins the heading.
  bool take_cells(const Line& line) {
    if (rows_ == 0) separator_ = separator_of(line.content);
    split_cells(line.content, separator_, cells_);
    if (rows_ > 0 || are_numbers(cells_)) return !cells_.empty();
    return add_to_heading(line);
  }

  /// The same where the row has other cells too.
  bool pick_cells(const Line& line) {
    separator_ = layout_->separator;
    split_row(line, separator_, layout_->width, cells_);
    if (cells_.empty() || line.number == layout_->header_line) return false;
    if (rows_ == 0 && line.number != layout_->first_line) return add_to_heading(line);
    if (!has_width(line, separator_, cells_, layout_->width)) {
      const std::string first = std::to_string(layout_->header_line != 0 ? layout_->header_line : layout_->first_line);
      refuse_line(name_, line.number,
                  "the row has " + std::to_string(cells_.size()) + " cells, but the table that begins on line " +
                      first + " has " + std::to_string(layout_->width) + " columns");
    }
    const auto label = std::ranges::find_if(cells_, is_filled);
    if (rows_ > 0 && announces_total(*label)) {
      refuse_line(name_, line.number, "the row looks like a total of others; remove it, or give it another label");
    }
    cells_.resize(layout_->first + layout_->count);
    std::fill_n(cells_.begin(), layout_->first, "");
    return true;
  }

  bool add_to_heading(const Line& line) {
    heading_.push_back({line.content, line.number});
    missing_line_ = 0;
    return false;
  }

  void begin_numbers(const Line& line, std::string_view rest) {
    indent_ = layout_ ? layout_->first : std::ranges::find_if(cells_, is_filled) - cells_.begin();
    columns_ = cells_.size() - indent_;
    first_line_ = line.number;
    read_heading();
    allocate(rest);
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
      cells.erase(cells.begin(),
                  columns_ == 0 ? filled : std::min(filled, cells.begin() + std::min(indent_, cells.size())));
      if (cells.size() == columns_ || table_.header.size() != columns_ || columns_ == 0) {
        table_.header.assign(cells.begin(), cells.end());
        table_.header_line = content.line;
      }
    }
    if (!layout_) return;
    table_.header.assign(layout_->names.begin(), layout_->names.end());
    table_.header_line = layout_->header_line;
  }

  /// A row of numbers with a mistake in it must not pass for a title.
  void refuse_if_data(Excerpt content) const {
    const std::size_t width = layout_ ? layout_->width : columns_;
    // With no row of numbers below them, several lines are rather a table that has words in it.
    const bool may_be_title = width > 0 || heading_.size() == 1;
    for (const Separator separator : {separator_, separator_of(content.text)}) {
      const Cells words = words_of(content.text, separator);
      const bool is_missing_row = words.size() == width && std::ranges::all_of(words, is_placeholder);
      const std::size_t likely = is_missing_row ? words.size() : std::ranges::count_if(words, resembles_number);
      const bool has_shape = words.size() == width && std::ranges::any_of(words, is_number);
      const bool is_mostly_numbers = 2 * likely >= std::max(width, words.size()) || likely == words.size();
      if (likely == 0 || !(has_shape || is_mostly_numbers || likely >= width)) continue;
      const auto word = std::ranges::find_if_not(words, is_number);
      refuse_line(
          name_, content.line,
          (word != words.end() ? quoted_excerpt(*word) + " is not a number"
                               : quoted_excerpt(content.text) + " is not a row of numbers with one kind of separator") +
              (may_be_title ? " (if this line is a title, begin it with #)" : column_advice()));
    }
  }

  void add_row(const Line& line) {
    const Excerpt content{line.content, line.number};
    const auto first = std::find_if(cells_.begin(), cells_.begin() + std::min(indent_, cells_.size()), is_filled);
    if (cells_.size() != indent_ + columns_ || first != cells_.begin() + indent_) refuse_row(content);
    for (std::size_t i = indent_; i < cells_.size(); ++i) {
      read_value({cells_[i], content.line}, i, next_value_);
      next_value_ += size_of(request_.type);
    }
    ++rows_;
    if (request_.keeps_lines) table_.lines.push_back(content.line);
    if (layout_) return;
    if (separator_ == Separator::comma) check_commas(content);
    if (separator_ == Separator::blanks) check_tabs(content, line.whole);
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
    // The rows above have left empty what this one fills.
    const std::size_t skipped =
        first_tabs_before_.empty() || content.text.starts_with('\t') ? indent_ : first_tabs_before_.front();
    if (count > columns_ && cells_.size() == skipped + columns_) {
      refuse_line(name_, first_line_, "cell " + std::to_string(cells_.size() - count + 1) + " is empty");
    }
    refuse_line(name_, content.line,
                "the row has " + std::to_string(count) + " numbers, but line " + std::to_string(first_line_) +
                    (count != columns_ ? " has " + std::to_string(columns_) : " has them in other columns") +
                    comma_advice());
  }

  [[nodiscard]] std::string column_advice() const {
    return request_.column ? "; choose a column with --column NAME or --column NUMBER" : "";
  }

  /// A column of numbers such as 1,5 looks just like two columns.
  [[nodiscard]] std::string comma_advice() const {
    const bool has_commas = separator_ == Separator::comma && columns_ == 2 && table_.header.size() != 2;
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
    std::string cause = " is not a number" + (rows_ == 0 && columns_ > 1 ? column_advice() : "");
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
  void check_tabs(Excerpt content, std::string_view rest) {
    if (content.text.find('\t') == npos) {
      are_tabs_regular_ = false;
      return;
    }
    tabs_before_.clear();
    std::size_t tabs = 0;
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
  std::optional<ColumnLayout> layout_;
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
