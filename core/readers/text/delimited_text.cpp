#include "delimited_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <map>

#include "cell.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/progress.hpp"
#include "spikestudy/common/text.hpp"
#include "text/line_location.hpp"
#include "text_decoding.hpp"
#include "unicode.hpp"

namespace spikestudy {
namespace {

constexpr std::string_view no_break_space = "\xC2\xA0";

/// Among the first `max_line_count` lines, returns the size of the largest group of lines that have the same non-zero
/// number of unquoted `separator` characters.
std::size_t count_consistent_lines(std::string_view text, char separator) {
  constexpr std::size_t max_line_count = 200;
  std::map<std::size_t, std::size_t> line_counts;
  std::size_t line_count = 0;
  std::size_t separator_count = 0;
  bool is_quoted = false;
  for (std::size_t offset = 0; offset < text.size() && line_count < max_line_count; ++offset) {
    if (text[offset] == '"') is_quoted = !is_quoted;
    if (text[offset] == separator && !is_quoted) ++separator_count;
    if (text[offset] != '\n') continue;
    if (separator_count > 0) ++line_counts[separator_count];
    line_count += offset > 0 && text[offset - 1] != '\n' ? 1 : 0;
    separator_count = 0;
    is_quoted = false;
  }
  std::size_t max_count = 0;
  for (const auto& entry : line_counts) max_count = std::max(max_count, entry.second);
  return max_count;
}

/// The comma has the lowest priority, because it also occurs as the decimal mark in tab- and semicolon-separated files.
char find_separator(std::string_view text) {
  char best_separator = ',';
  std::size_t max_count = 0;
  for (const char separator : {'\t', ';', ','}) {
    if (const auto line_count = count_consistent_lines(text, separator); line_count > max_count) {
      best_separator = separator;
      max_count = line_count;
    }
  }
  return best_separator;
}

std::string_view trim_cell(std::string_view cell) {
  while (true) {
    if (!cell.empty() && (cell.front() <= ' ' || cell.back() <= ' ')) cell = trim_whitespace(cell);
    if (cell.starts_with(no_break_space)) {
      cell.remove_prefix(no_break_space.size());
    } else if (cell.ends_with(no_break_space)) {
      cell.remove_suffix(no_break_space.size());
    } else {
      return cell;
    }
  }
}

/// Tokenizes `text`, which must end with a newline, and unquotes its cells in place.
struct CellScanner {
  const std::string& file;
  std::string& text;
  char separator;
  bool has_decimal_commas;
  bool allows_literal_quotes;
  std::size_t offset = 0;
  std::size_t line_number = 1;

  /// Returns the next cell, and leaves `offset` at the separator or newline after it.
  std::string_view scan_cell() {
    while (text[offset] == ' ') ++offset;
    return trim_cell(text[offset] == '"' && (!allows_literal_quotes || has_closing_quote()) ? scan_quoted()
                                                                                            : scan_unquoted());
  }

  /// Returns whether the quote at `offset` is closed at the end of a cell. In a TSV file, it must be closed on the same
  /// line.
  bool has_closing_quote() const {
    std::size_t end = offset + 1;
    while (true) {
      end = text.find_first_of(separator == '\t' ? "\"\n" : "\"", end);
      if (end == std::string::npos || text[end] == '\n') return false;
      if (text[++end] != '"') break;
      ++end;
    }
    while (text[end] == ' ') ++end;
    return text[end] == separator || text[end] == '\n';
  }

  bool is_at_decimal_comma() const {
    const auto is_digit = [](char character) { return character >= '0' && character <= '9'; };
    return has_decimal_commas && offset > 0 && is_digit(text[offset - 1]) && is_digit(text[offset + 1]);
  }

  std::string_view scan_unquoted() {
    const std::size_t begin = offset;
    while ((text[offset] != separator || is_at_decimal_comma()) && text[offset] != '\n') ++offset;
    return {&text[begin], offset - begin};
  }

  std::string_view scan_quoted() {
    const std::size_t first_line_number = line_number;
    const std::size_t begin = ++offset;
    std::size_t end = begin;
    for (; offset < text.size(); ++offset) {
      if (text[offset] == '"') {
        ++offset;
        if (text[offset] != '"') break;  // A doubled quote is an escaped quote.
      }
      if (text[offset] == '\n') ++line_number;
      text[end++] = text[offset];
    }
    if (offset == text.size() || !trim_cell(scan_unquoted()).empty()) {
      throw InputError(format_line_location(file, first_line_number),
                       "a cell that starts with a quote does not end with one; close it, and double any quote inside");
    }
    return {&text[begin], end - begin};
  }
};

template <class Rows, class Member>
std::size_t compute_member_median(const Rows& rows, Member member) {
  std::vector<std::size_t> values;
  values.reserve(rows.size());
  for (const auto& row : rows) values.push_back(row.*member);
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

struct DecimalMarkEvidence {
  bool has_point = false;
  bool has_comma = false;

  char resolve_mark(char default_mark) const {
    if (has_point == has_comma) return has_point ? '\0' : default_mark;
    return has_point ? '.' : ',';
  }
};

/// Whether a row is the header of a manifest or a BIDS table, which is recognisable even if some columns are unnamed.
bool is_known_header(std::span<const std::string_view> cells) {
  const auto has_column = [&](std::string_view name) { return std::ranges::count(cells, name, to_lowercase) > 0; };
  return (has_column("file") && has_column("subject")) || has_column("participant_id") ||
         (has_column("onset") && has_column("duration")) || (has_column("name") && has_column("type"));
}

}  // namespace

DelimitedText::DelimitedText(const std::filesystem::path& file, const std::string& encoding, Kind kind)
    : path_(file.string()), text_(read_text_lines(file, encoding)) {
  if (const auto offset = kind == Kind::table ? find_invalid_text(text_) : text_.find('\0');
      offset != std::string::npos) {
    throw InputError(
        format_line_location(path_, 1 + std::ranges::count(std::string_view(text_).substr(0, offset), '\n')),
        std::string(invalid_encoding_message));
  }
  if (kind == Kind::recording) preamble_ = extract_preamble(text_);
  separator_ = find_separator(text_);
  has_decimal_commas_ = kind == Kind::recording && separator_ == ',' && has_unquoted_decimal_commas(text_);
  split_rows(kind);
  if (rows_.empty()) throw InputError(path_, "is empty");
  drop_title_rows();
  median_cell_count_ = compute_member_median(rows_, &RowExtent::cell_count);
  column_count_ = rows_.front().trimmed_count;
  for (std::size_t row = 1; kind == Kind::table && row < get_row_count(); ++row) check_width(row);
  if (kind != Kind::events) check_no_summary_row();
  find_decimal_marks();
}

double DelimitedText::get_number(std::size_t row, std::size_t column) const {
  return parse_cell_number(get_cell(row, column), decimal_marks_[column])
      .value_or(std::numeric_limits<double>::quiet_NaN());
}

std::vector<double> DelimitedText::read_numbers(std::size_t column, std::size_t first_row) const {
  std::vector<double> numbers;
  numbers.reserve(get_row_count());
  for (std::size_t row = first_row; row < get_row_count(); ++row) numbers.push_back(get_number(row, column));
  return numbers;
}

std::string DelimitedText::format_location(std::size_t row) const {
  return format_line_location(path_, get_line_number(row));
}

void DelimitedText::split_rows(Kind kind) {
  bool was_empty_row = false;
  for (CellScanner scanner{path_, text_, separator_, has_decimal_commas_, kind != Kind::table};
       scanner.offset < text_.size(); ++scanner.line_number) {
    RowExtent row{scanner.line_number, cells_.size(), 0, 0, 0, was_empty_row};
    // pandas writes a missing value in a table with one column as "".
    const bool starts_with_quote = text_[scanner.offset] == '"';
    do {
      ++row.cell_count;
      if (cells_.emplace_back(scanner.scan_cell()).empty()) continue;
      ++row.nonempty_count;
      row.trimmed_count = row.cell_count;
    } while (text_[scanner.offset++] != '\n');
    if (row.nonempty_count == 0) cells_.resize(row.first_cell_index);
    if (row.nonempty_count > 0) rows_.push_back(row);
    was_empty_row = row.nonempty_count == 0 && (was_empty_row || row.cell_count > 1 || starts_with_quote);
    report_progress();
  }
}

// A title row has fewer non-empty cells than the median row. A header may omit the name of a leading index column, or
// of any column if the header is the last row without a number.
void DelimitedText::drop_title_rows() {
  const auto median_count = compute_member_median(rows_, &RowExtent::nonempty_count);
  const auto has_number = [&](const RowExtent& row) {
    return std::ranges::any_of(std::span(cells_).subspan(row.first_cell_index, row.cell_count),
                               [](std::string_view cell) { return parse_number(cell).has_value(); });
  };
  auto first_row = std::ranges::find_if(rows_, [&](const RowExtent& row) {
    return row.nonempty_count + (cells_[row.first_cell_index].empty() ? 1 : 0) >= median_count ||
           is_known_header(std::span(cells_).subspan(row.first_cell_index, row.cell_count));
  });
  if (first_row != rows_.begin() && has_number(*first_row)) {
    const auto& previous_row = *std::prev(first_row);
    if (previous_row.trimmed_count >= first_row->trimmed_count && 2 * previous_row.nonempty_count >= median_count &&
        !has_number(previous_row))
      --first_row;
  }
  if (first_row != rows_.begin()) title_line_number_ = std::prev(first_row)->line_number;
  rows_.erase(rows_.begin(), first_row);
}

// Trailing separators are accepted if the first row or most rows also have them. On a single row, they indicate that an
// unquoted separator has split a cell.
std::string DelimitedText::get_width_error(std::size_t row) const {
  const auto& extent = rows_[row];
  const bool has_typical_count = extent.cell_count == column_count_ || extent.cell_count == median_cell_count_ ||
                                 extent.cell_count == rows_.front().cell_count;
  if (extent.trimmed_count <= column_count_ && extent.cell_count >= column_count_ && has_typical_count) return "";
  if (extent.cell_count == rows_.front().cell_count && is_known_header(get_cells(0)))
    return "";  // An unnamed last column.
  return fmt::format("has {} cell{} where line {} has {}; {}", extent.cell_count, extent.cell_count == 1 ? "" : "s",
                     get_line_number(0), column_count_,
                     extent.cell_count < column_count_
                         ? "complete the row or remove it"
                         : "name every column, and quote cells that contain the separator");
}

void DelimitedText::check_width(std::size_t row) const {
  if (const auto error = get_width_error(row); !error.empty()) throw InputError(format_location(row), error);
}

void DelimitedText::check_no_summary_row() const {
  const std::size_t last_row = get_row_count() - 1;
  const auto values = get_cells(last_row);
  const std::size_t column = std::ranges::find_if_not(values, &std::string_view::empty) - values.begin();
  if (column == values.size()) return;
  const auto label = to_lowercase(values[column].substr(0, values[column].find(':')));
  constexpr std::string_view summary_labels[] = {"total", "totals", "grand total", "sum", "mean", "average"};
  if (last_row < 2 || std::ranges::find(summary_labels, label) == std::end(summary_labels)) return;
  for (std::size_t row = 1; row < last_row; ++row) {
    if (get_cell(row, column) == values[column]) return;
  }
  throw InputError(format_location(last_row),
                   fmt::format("\"{}\" looks like a summary of the rows above; remove this row", label));
}

void DelimitedText::find_decimal_marks() {
  DecimalMarkEvidence file_evidence;
  std::vector<DecimalMarkEvidence> column_evidence(column_count_);
  for (std::size_t row = 0; row < get_row_count(); ++row) {
    for (std::size_t column = 0; column < column_count_; ++column) {
      const char mark = detect_decimal_mark(get_cell(row, column));
      if (mark == '.') file_evidence.has_point = column_evidence[column].has_point = true;
      if (mark == ',') file_evidence.has_comma = column_evidence[column].has_comma = true;
    }
  }
  const char default_mark = file_evidence.resolve_mark(separator_ == ';' || has_decimal_commas_ ? ',' : '.');
  for (const auto& evidence : column_evidence) decimal_marks_.push_back(evidence.resolve_mark(default_mark));
}

}  // namespace spikestudy
