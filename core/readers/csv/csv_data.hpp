#pragma once

#include "csv_schema.hpp"
#include "recording_file.hpp"

namespace spikestudy {

/// The rows of a text recording, partitioned into time point rows and event rows.
struct CsvData {
  /// Throws InputError if `file` is malformed or has no channel values.
  CsvData(const std::filesystem::path& file, const ReadOptions& options);

  std::string_view get_cell(std::size_t time_point, std::size_t column) const {
    return text.get_cell(rows[time_point], column);
  }
  double get_number(std::size_t time_point, std::size_t column) const {
    return text.get_number(rows[time_point], column);
  }

  DelimitedText text;
  CsvSchema schema;
  std::vector<std::size_t> channel_columns;
  std::vector<std::size_t> rows;                 ///< The row of each time point.
  std::vector<std::size_t> event_rows;           ///< Rows that hold an event but no time point.
  std::vector<std::size_t> missing_time_points;  ///< Time points without a value in any channel.
  std::vector<std::size_t> file_starts;  ///< Time points that follow a repeated header, as in concatenated files.
};

/// Adds the information in the non-channel columns to `recording`: breaks, bad spans, epochs, events and the clock.
void add_csv_annotations(RecordingFile& recording, const CsvData& data);

}  // namespace spikestudy
