#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spikestudy {

struct Table;

/// Selects when the width and the encoding of rows are checked: `immediate` while the file is read, or `deferred` to
/// the caller, which checks only the rows that it uses.
enum class RowCheck { immediate, deferred };

/// Returns a key that is equal for levels that differ only in case, spacing or Unicode representation.
std::string normalize_level(const std::string& level);

/// A CSV or TSV file with a header row, in any of the dialects that docs/formats.md lists. Cells are stored as text and
/// parsed on request, so the subject 007 remains "007". Row and column indices are 0-based. Every failure is an
/// InputError that names the file and, if applicable, the line and the column.
class TextTable {
 public:
  /// Reads `file`. Throws if it is empty or binary, if a row has the wrong number of cells, or if the text is not in
  /// `encoding` (UTF-8 if empty). If `column_names` is not empty, the file must have exactly those columns, and its
  /// header row is optional.
  explicit TextTable(std::filesystem::path file, const std::string& encoding = {},
                     std::vector<std::string> column_names = {}, RowCheck row_check = RowCheck::immediate);

  const std::filesystem::path& get_path() const { return path_; }
  /// Returns the names in the header, without surrounding spaces. Unnamed columns are excluded.
  const std::vector<std::string>& get_column_names() const { return column_names_; }
  /// Returns the number of rows, excluding the header, any title rows above it, and empty rows.
  std::size_t get_row_count() const { return rows_.size(); }

  /// Returns the index of the column `name`, or nullopt. Matching is case-insensitive, and a space or a hyphen matches
  /// an underscore. Throws if two columns match `name`.
  std::optional<std::size_t> find_column(std::string_view name) const;
  /// Like find_column(), but throws an error that suggests the nearest name if there is no column `name`.
  std::size_t get_column_index(std::string_view name) const;

  /// Returns the text of a cell, without quotes and surrounding spaces.
  const std::string& get_text(std::size_t row, std::size_t column) const { return rows_[row].cells[column]; }
  /// Returns whether the cell is empty or contains n/a, NA, NaN or #N/A.
  bool is_missing(std::size_t row, std::size_t column) const;
  /// Returns the value of a cell. Throws unless the cell is a finite number with an unambiguous decimal mark.
  double get_number(std::size_t row, std::size_t column) const;
  /// Like get_number(), but returns nullopt for a missing cell.
  std::optional<double> get_optional_number(std::size_t row, std::size_t column) const;
  /// Like get_number(), but returns nullopt instead of throwing.
  std::optional<double> find_number(std::size_t row, std::size_t column) const;
  /// Returns whether `column` has at least one number, and all its other cells are numbers or missing.
  bool is_numeric(std::size_t column) const;

  /// Returns the distinct non-missing values of `column` (in `selected_rows`, if given) in order of first appearance.
  /// Throws if two of them differ only in case or spacing, because they would silently become two groups.
  std::vector<std::string> list_levels(std::size_t column) const;
  std::vector<std::string> list_levels(std::size_t column, std::span<const std::size_t> selected_rows) const;

  /// For RowCheck::deferred: returns the cells of the named columns of `row`, followed by any cells beyond the header.
  std::span<const std::string> get_cells(std::size_t row) const { return rows_[row].cells; }
  /// For RowCheck::deferred: throws if the row has too few or too many cells.
  void check_width(std::size_t row) const;
  /// For RowCheck::deferred: throws if the cell is not UTF-8.
  void check_encoding(std::size_t row, std::size_t column) const;

  /// Returns the 1-based number of the line on which `row` starts.
  std::size_t get_line_number(std::size_t row) const { return rows_[row].line_number; }
  /// Returns a location for diagnostics, such as `scores.csv, line 7`.
  std::string format_location(std::size_t row) const;
  /// Returns a location for diagnostics, such as `scores.csv, line 7, column "age"`.
  std::string format_location(std::size_t row, std::size_t column) const;

  /// Converts the computed `table` as if it had been read from a CSV file called `name`. Its text is taken literally:
  /// only NULL is missing, and levels may differ only in case.
  static TextTable from_table(std::filesystem::path name, const Table& table);

 private:
  TextTable() = default;

  struct TextRow {
    std::size_t line_number;
    std::vector<std::string> cells;
    std::string width_error;
  };

  std::filesystem::path path_;
  std::vector<std::string> column_names_;
  std::size_t header_line_number_ = 1;
  std::vector<TextRow> rows_;
  std::vector<char> decimal_marks_;  ///< Per column: '.', ',', or 0 if the decimal mark is ambiguous.
  bool is_computed_ = false;
};

}  // namespace spikestudy
