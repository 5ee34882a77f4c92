#pragma once

// Infers the role of each column of a text recording, including the exports of consumer headsets.

#include "spikestudy/readers/recording.hpp"
#include "text/delimited_text.hpp"

namespace spikestudy {

enum class ColumnRole {
  channel,
  ignored,
  time,
  unnamed_time,  ///< Increases uniformly, but need not match the sampling rate.
  counter,
  wrapping_counter,
  epoch,
  marker,        ///< Events, where an empty cell or 0 is no event.
  label,         ///< The condition of each time point, where 0 is a valid name.
  invalid_flag,  ///< Not 0 at invalid time points.
  valid_flag,    ///< 0 at invalid time points.
};

struct CsvColumn {
  std::string name;  ///< Without a unit or a device's prefix.
  ColumnRole role = ColumnRole::channel;
  double gain = 1;  ///< The factor that converts to microvolts.
};

struct CsvSchema {
  std::vector<CsvColumn> columns;
  std::size_t first_row = 0;      ///< The first row of values.
  std::optional<double> rate_hz;  ///< Set if the file declares it.
  bool is_headset_export = false;
  bool is_series = false;           ///< See ReadOptions::is_series.
  bool uses_channel_names = false;  ///< Whether ReadOptions::channel_names named the columns.

  /// Returns the indices of the columns that have `role`.
  std::vector<std::size_t> find_columns(ColumnRole role) const;
};

CsvSchema infer_csv_schema(const DelimitedText& text, const ReadOptions& options);

}  // namespace spikestudy
