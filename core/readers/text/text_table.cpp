#include "spikestudy/readers/text_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "cell.hpp"
#include "delimited_text.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/table.hpp"
#include "spikestudy/common/text.hpp"
#include "text/line_location.hpp"
#include "text_decoding.hpp"
#include "unicode.hpp"

namespace spikestudy {
namespace {

std::string normalize_column_name(std::string_view name) {
  auto key = casefold_text(std::string(trim_whitespace(name)));
  std::ranges::replace_if(key, [](char character) { return character == ' ' || character == '-'; }, '_');
  return key;
}

/// Returns the indices of the columns that have a name.
std::vector<std::size_t> list_named_columns(const DelimitedText& text) {
  const auto header = text.get_cells(0);
  std::vector<std::size_t> column_indices;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (!header[column].empty()) column_indices.push_back(column);
  }
  return column_indices;
}

void check_header(const DelimitedText& text, const std::vector<std::string>& names) {
  const auto number_count =
      std::ranges::count_if(names, [](const auto& name) { return parse_number(name).has_value(); });
  if (number_count == std::ssize(names) || (number_count > 0 && text.get_title_line_number() != 0)) {
    throw InputError(text.format_location(0),
                     "contains values, but no row above it names all the columns; add or complete a header");
  }
}

}  // namespace

std::string normalize_level(const std::string& level) {
  auto key = casefold_text(level);
  std::erase_if(key, [](char character) { return character == ' ' || character == '\t' || character == '\n'; });
  if (key.ends_with('.')) key.pop_back();
  return key;
}

TextTable::TextTable(std::filesystem::path file, const std::string& encoding, std::vector<std::string> column_names,
                     RowCheck row_check)
    : path_(std::move(file)), column_names_(std::move(column_names)) {
  const bool is_strict = row_check == RowCheck::immediate;
  const DelimitedText text(path_, encoding, is_strict ? DelimitedText::Kind::table : DelimitedText::Kind::events);
  const bool has_header = column_names_.empty() || std::ranges::equal(text.get_cells(0), column_names_, {},
                                                                      normalize_column_name, normalize_column_name);
  std::vector<std::size_t> column_indices(column_names_.size());
  std::iota(column_indices.begin(), column_indices.end(), 0);
  if (column_names_.empty()) {
    column_indices = list_named_columns(text);
    for (const auto column : column_indices) column_names_.emplace_back(text.get_cells(0)[column]);
    check_header(text, column_names_);
    header_line_number_ = text.get_line_number(0);
  } else if (text.get_column_count() != column_names_.size()) {
    throw InputError(text.format_location(0), fmt::format("has {} cells, but each line must have the columns: {}",
                                                          text.get_column_count(), fmt::join(column_names_, ", ")));
  }
  const auto& decimal_marks = text.get_decimal_marks();
  for (const auto column : column_indices) decimal_marks_.push_back(decimal_marks[column]);
  for (std::size_t row = has_header ? 1 : 0; row < text.get_row_count(); ++row) {
    if (has_header && is_strict && std::ranges::equal(text.get_cells(row), text.get_cells(0))) {
      throw InputError(text.format_location(row), "repeats the header; remove this row");
    }
    auto& cells = rows_.emplace_back(TextRow{text.get_line_number(row), {}, text.get_width_error(row)}).cells;
    for (const auto column : column_indices) cells.emplace_back(text.get_cell(row, column));
    for (const auto cell : text.get_excess_cells(row)) cells.emplace_back(cell);
  }
}

void TextTable::check_width(std::size_t row) const {
  if (!rows_[row].width_error.empty()) throw InputError(format_location(row), rows_[row].width_error);
}

void TextTable::check_encoding(std::size_t row, std::size_t column) const {
  if (find_invalid_text(get_text(row, column)) != std::string::npos)
    throw InputError(format_location(row), std::string(invalid_encoding_message));
}

std::optional<std::size_t> TextTable::find_column(std::string_view name) const {
  if (is_computed_ && std::ranges::count(column_names_, name) == 1) {
    // Prefer an exact match, because a computed table can have both `log_power` and a factor "log power".
    return std::ranges::find(column_names_, name) - column_names_.begin();
  }
  const auto key = normalize_column_name(name);
  const auto match = std::ranges::find(column_names_, key, normalize_column_name);
  if (match == column_names_.end()) return std::nullopt;
  if (const auto duplicate = std::ranges::find(match + 1, column_names_.end(), key, normalize_column_name);
      duplicate != column_names_.end()) {
    throw InputError(format_line_location(path_, header_line_number_),
                     fmt::format("the header has two columns named \"{}\"; rename one", *duplicate));
  }
  return match - column_names_.begin();
}

TextTable TextTable::from_table(std::filesystem::path name, const Table& table) {
  TextTable result;
  result.path_ = std::move(name);
  result.column_names_ = table.columns;
  result.is_computed_ = true;
  result.decimal_marks_.assign(table.columns.size(), '.');
  for (const auto& row : table.rows) {
    auto& cells = result.rows_.emplace_back(TextRow{result.rows_.size() + 2, {}}).cells;
    for (const auto& cell : row) cells.push_back(format_cell(cell));
  }
  return result;
}

std::size_t TextTable::get_column_index(std::string_view name) const {
  if (const auto index = find_column(name)) return *index;
  throw InputError(path_.string(),
                   fmt::format("has no column \"{}\"; {}", name, format_suggestion(name, column_names_)));
}

bool TextTable::is_missing(std::size_t row, std::size_t column) const {
  return is_computed_ ? get_text(row, column).empty() : is_missing_cell(get_text(row, column));
}

std::optional<double> TextTable::find_number(std::size_t row, std::size_t column) const {
  return parse_cell_number(get_text(row, column), decimal_marks_[column]);
}

double TextTable::get_number(std::size_t row, std::size_t column) const {
  if (const auto value = find_number(row, column)) return *value;
  throw InputError(format_location(row, column), format_number_error(get_text(row, column)));
}

std::optional<double> TextTable::get_optional_number(std::size_t row, std::size_t column) const {
  if (is_missing(row, column)) return std::nullopt;
  return get_number(row, column);
}

bool TextTable::is_numeric(std::size_t column) const {
  bool has_number = false;
  for (std::size_t row = 0; row < get_row_count(); ++row) {
    if (is_missing(row, column)) continue;
    if (!parse_number(get_text(row, column))) return false;
    has_number = true;
  }
  return has_number;
}

std::vector<std::string> TextTable::list_levels(std::size_t column) const {
  std::vector<std::size_t> all_rows(get_row_count());
  std::iota(all_rows.begin(), all_rows.end(), 0);
  return list_levels(column, all_rows);
}

std::vector<std::string> TextTable::list_levels(std::size_t column, std::span<const std::size_t> selected_rows) const {
  std::vector<std::string> levels;
  std::unordered_set<std::string_view> visited_levels;
  std::unordered_map<std::string, std::size_t> first_row_by_key;
  DiagnosticList diagnostics;
  for (const auto row : selected_rows) {
    const auto& level = get_text(row, column);
    if (is_missing(row, column) || !visited_levels.insert(level).second) continue;
    levels.push_back(level);
    const auto first_row = first_row_by_key.emplace(normalize_level(level), row).first->second;
    if (first_row == row || is_computed_) continue;
    diagnostics.add(format_location(row, column),
                    fmt::format("\"{}\" differs from \"{}\" on line {} only in case, spacing or Unicode "
                                "representation; make them identical or clearly distinct",
                                level, get_text(first_row, column), get_line_number(first_row)));
  }
  diagnostics.throw_if_any();
  return levels;
}

std::string TextTable::format_location(std::size_t row) const {
  return format_line_location(path_, get_line_number(row));
}

std::string TextTable::format_location(std::size_t row, std::size_t column) const {
  return fmt::format("{}, column \"{}\"", format_location(row), column_names_[column]);
}

}  // namespace spikestudy
