#pragma once

#include <concepts>

#include "spikestudy/common/note.hpp"
#include "spikestudy/common/table.hpp"
#include "spikestudy/encoding/encoder.hpp"
#include "spikestudy/geometry/geometry.hpp"
#include "spikestudy/store/result.hpp"
#include "spikestudy/workers/cohort.hpp"

namespace spikestudy {

/// A table cell and the name of its column.
struct NamedCell {
  std::string column;
  Cell cell;

  NamedCell(std::string name, Cell value) : column(std::move(name)), cell(std::move(value)) {}
  NamedCell(std::string name, std::unsigned_integral auto value)
      : NamedCell(std::move(name), static_cast<std::int64_t>(value)) {}
};
using Record = std::vector<NamedCell>;
Record operator+(Record first, const Record& second);

/// These return an empty cell for an empty `text` or a `count` of 0.
inline Cell make_optional_cell(const std::string& text) { return text.empty() ? Cell() : Cell(text); }
inline Cell make_optional_cell(std::size_t count) {
  return count == 0 ? Cell() : Cell(static_cast<std::int64_t>(count));
}

Record make_record(std::span<const std::string> columns, std::span<const std::string> texts);
/// Returns the column `subject` and one column per factor.
Record make_subject_record(const Cohort& cohort, std::size_t subject_index, std::size_t cell_index);
/// Returns the columns `x`, `y` and `z`, with `prefix` prepended to each name.
Record make_position_record(const Position& position, const std::string& prefix = "");
Record make_encoding_record(const EncodingQuality& quality);
/// Formats the text cells of `record` for a message, as in "subject 07, time T1". Other cells are omitted.
std::string describe_record(const Record& record);

/// Collects a job's tables. Every row begins with Cohort::subset_levels, and a record's cells of the same names are
/// dropped.
class TableWriter {
 public:
  explicit TableWriter(const Cohort& cohort);

  /// Appends a row. All records of one table must have the same columns.
  void add_row(const std::string& table_name, const Record& record);
  /// Appends every row of `table`, each preceded by the cells of `prefix`.
  void add_table(const Record& prefix, const Table& table);
  /// Adds the text of `note` to the table `notes`, and its code and values to the job's value.
  void add_note(const Note& note);

  /// Moves the tables and the notes into `result`, which has no value yet, and returns it.
  Result finish_result(Result result = {});

 private:
  Record subset_levels_;
  std::vector<Table> tables_;
  std::vector<Note> notes_;
};

}  // namespace spikestudy
