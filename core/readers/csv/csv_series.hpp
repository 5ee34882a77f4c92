#pragma once

// The time columns of a text recording whose other columns are arbitrary variables. docs/series.md has the rules.

#include "csv_data.hpp"
#include "events/timestamps.hpp"
#include "spikestudy/readers/recording.hpp"

namespace spikestudy {

/// Returns whether the cell is a date or a time of day.
bool is_date_time_cell(std::string_view cell);

/// Returns `time` if column `index` of `schema` gives the order of the rows, `ignored` if it is a part of a date, and
/// otherwise std::nullopt.
std::optional<ColumnRole> find_series_time_role(const DelimitedText& text, const CsvSchema& schema, std::size_t index);

struct SeriesTimeAxis {
  std::vector<CounterGap> gaps;
  std::vector<std::size_t> restarts;  ///< The time points at which the time returns to its first value.
  std::optional<double> interval_s;   ///< The median time between rows, if they have dates or times of day.
  RowTimes row_times;
};

/// Throws InputError if the rows are not in time order, share their times or are irregularly spaced.
SeriesTimeAxis read_series_time_axis(const CsvData& data);

}  // namespace spikestudy
