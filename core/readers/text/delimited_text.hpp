#pragma once

#include <algorithm>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spikestudy {

/// The rows of a CSV or TSV file from its header (or first row of values) on, without empty rows.
/// Throws InputError for a file that is empty or binary.
class DelimitedText {
 public:
  enum class Kind {
    table,      ///< Every row must have the width of the first, and all text must be valid in `encoding`.
    events,     ///< The caller checks the width and the encoding of the rows and cells that it uses.
    recording,  ///< Like `events`, and the conventions of recording software are recognised.
  };

  DelimitedText(const std::filesystem::path& file, const std::string& encoding, Kind kind = Kind::table);
  DelimitedText(const DelimitedText&) = delete;  // The cells point into the text.
  DelimitedText& operator=(const DelimitedText&) = delete;

  std::size_t get_row_count() const { return rows_.size(); }
  std::size_t get_column_count() const { return column_count_; }
  /// Returns at most get_column_count() cells.
  std::span<const std::string_view> get_cells(std::size_t row) const {
    return {&cells_[rows_[row].first_cell_index], std::min(column_count_, rows_[row].cell_count)};
  }
  /// Returns the cells beyond get_column_count(), up to the last non-empty cell.
  std::span<const std::string_view> get_excess_cells(std::size_t row) const {
    return std::span(cells_)
        .subspan(rows_[row].first_cell_index, rows_[row].trimmed_count)
        .subspan(std::min(column_count_, rows_[row].trimmed_count));
  }
  /// Returns an empty string if `row` has no cell at index `column`.
  std::string_view get_cell(std::size_t row, std::size_t column) const {
    return column < rows_[row].cell_count ? cells_[rows_[row].first_cell_index + column] : std::string_view();
  }
  /// Returns NaN if the cell is not a number.
  double get_number(std::size_t row, std::size_t column) const;
  std::vector<double> read_numbers(std::size_t column, std::size_t first_row) const;
  std::size_t get_line_number(std::size_t row) const { return rows_[row].line_number; }
  std::string format_location(std::size_t row) const;
  /// Returns the line number of the last title row above the first row, or 0 if there is no title.
  std::size_t get_title_line_number() const { return title_line_number_; }
  /// Returns whether a row that consists only of separators (not a blank line) was skipped directly before `row`.
  bool is_after_empty_cells(std::size_t row) const { return rows_[row].is_after_empty_cells; }

  /// Returns an error message if `row` has the wrong number of cells, and otherwise an empty string.
  std::string get_width_error(std::size_t row) const;
  /// Throws InputError if get_width_error() reports an error for `row`.
  void check_width(std::size_t row) const;
  /// Whether `row` has fewer cells than most rows.
  bool is_truncated(std::size_t row) const {
    return rows_[row].cell_count < std::min(median_cell_count_, column_count_);
  }
  /// Whether `row` is shorter than the first row, as most rows are.
  bool omits_trailing_cells(std::size_t row) const {
    return rows_[row].cell_count < column_count_ && !is_truncated(row);
  }

  bool has_comma_separator() const { return separator_ == ',' && !has_decimal_commas_; }
  /// Returns the metadata lines of a recording.
  const std::string& get_preamble() const { return preamble_; }
  /// Returns each column's decimal mark, '.' or ',', or 0 if its numbers conflict. The mark is inferred from the
  /// column's numbers, else from the other columns, else from the separator.
  const std::vector<char>& get_decimal_marks() const { return decimal_marks_; }

 private:
  struct RowExtent {
    std::size_t line_number;
    std::size_t first_cell_index;
    std::size_t cell_count;
    std::size_t nonempty_count;
    std::size_t trimmed_count;  ///< The number of cells up to the last non-empty cell.
    bool is_after_empty_cells;
  };

  void split_rows(Kind kind);
  void drop_title_rows();
  void find_decimal_marks();
  void check_no_summary_row() const;

  std::string path_;
  std::string text_;
  std::string preamble_;
  char separator_ = ',';
  bool has_decimal_commas_ = false;  ///< Whether unquoted commas are both decimal marks and cell separators.
  std::vector<char> decimal_marks_;
  std::size_t median_cell_count_ = 0;
  std::vector<std::string_view> cells_;
  std::vector<RowExtent> rows_;
  std::size_t column_count_ = 0;
  std::size_t title_line_number_ = 0;
};

}  // namespace spikestudy
