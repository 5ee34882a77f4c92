#include "csv_series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "channels/labels.hpp"
#include "events/dates.hpp"
#include "spikestudy/common/text.hpp"
#include "text/cell.hpp"

namespace spikestudy {
namespace {

/// These name a time or a row number whatever the values are.
constexpr std::array<std::string_view, 6> definite_time_names{"time",     "timestamp", "date",
                                                              "datetime", "unixtime",  "rownumber"};
/// A column whose name has one of these words may also be a variable, such as a temperature T or a price index.
constexpr std::array<std::string_view, 33> possible_time_words{
    "t",    "time",    "timestamp", "ts",       "date",  "datetime", "epoch",   "elapsed", "millis", "ms",      "sec",
    "secs", "seconds", "minutes",   "hours",    "days",  "weeks",    "index",   "idx",     "id",     "no",      "n",
    "row",  "sample",  "step",      "timestep", "frame", "tick",     "counter", "cycle",   "visit",  "unnamed", "#"};
constexpr std::array<std::string_view, 11> calendar_names{
    "year", "quarter", "month", "week", "day", "weekday", "dayofweek", "dayofyear", "hour", "minute", "second"};
/// An interval between rows is a gap if it exceeds the median by this factor.
constexpr double gap_interval_factor = 1.75;
/// Daily prices have no rows for weekends and holidays.
constexpr double max_closed_interval_s = 5 * seconds_per_day;
/// Numeric times that end between the years 2001 and 2065 are Unix times.
constexpr double min_unix_time_s = 1e9;
constexpr double max_unix_time_s = 3e9;

bool has_time_word(const std::string& label) {
  const auto lowercase_label = to_lowercase(label);
  for (std::string_view remainder = lowercase_label; !remainder.empty();) {
    const auto word = remainder.substr(0, remainder.find_first_of(" _([:/.-"));
    if (std::ranges::count(possible_time_words, word) > 0) return true;
    remainder.remove_prefix(std::min(word.size() + 1, remainder.size()));
  }
  return false;
}

/// Returns whether `values` advance by nearly equal steps in either direction, with few exceptions.
bool has_uniform_steps(std::vector<double> values) {
  if (is_uniformly_increasing(values)) return true;
  std::ranges::reverse(values);
  return is_uniformly_increasing(values);
}

bool is_row_number(std::span<const double> values) {
  return values.size() > 2 &&
         std::ranges::adjacent_find(values, [](double a, double b) { return b != a + 1; }) == values.end();
}

/// The time of each time point, from one column or from a column of dates and a column of times of day.
struct SeriesTimes : RowTimes {
  std::size_t column = 0;
  bool has_times_of_day = false;
};

/// Numbers such as 20200131 and 202001 are read as dates if the column is named so. An invalid cell gives NaN.
SeriesTimes parse_series_times(const CsvData& data, std::size_t column, DateOrder order) {
  SeriesTimes times{{}, column};
  const auto get_text = [&](std::size_t time_point) {
    std::string cell(data.get_cell(time_point, column));
    const bool is_compact_date = (cell.size() == 8 || cell.size() == 6) &&
                                 cell.find_first_not_of("0123456789") == std::string::npos &&
                                 to_lowercase(data.schema.columns[column].name).find("date") != std::string::npos;
    if (is_compact_date && cell.size() == 8) cell.insert(6, "-");
    return is_compact_date ? cell.insert(4, "-") : cell;
  };
  const bool is_numeric = !is_date_time_cell(get_text(0));
  for (std::size_t i = 0; i < data.rows.size(); ++i) {
    const auto date_time = is_numeric ? std::nullopt : parse_date_time(get_text(i), order);
    times.values.push_back(date_time    ? date_time->get_total_s()
                           : is_numeric ? data.get_number(i, column)
                                        : missing_value);
    times.has_dates = times.has_dates || (date_time && date_time->date_s);
    times.has_times_of_day = times.has_times_of_day || (date_time && date_time->time_s);
  }
  return times;
}

/// Of the two readings of dates such as 01/02/2020, returns the one with the fewest invalid cells, then with the fewest
/// steps back in time, and then with the shortest maximum interval between rows.
SeriesTimes read_time_column(const CsvData& data, std::size_t column) {
  const auto compute_cost = [](const SeriesTimes& times) {
    std::size_t invalid_count = 0;
    std::size_t reversal_count = 0;
    double max_interval = 0;
    for (std::size_t i = 0; i < times.values.size(); ++i) {
      const double interval = i == 0 ? 0 : times.values[i] - times.values[i - 1];
      invalid_count += std::isnan(times.values[i]) ? 1 : 0;
      reversal_count += interval < 0 ? 1 : 0;
      max_interval = std::fmax(max_interval, std::abs(interval));
    }
    return std::tuple(invalid_count, reversal_count, max_interval);
  };
  const std::array readings{parse_series_times(data, column, DateOrder::day_first),
                            parse_series_times(data, column, DateOrder::month_first)};
  const std::array costs{compute_cost(readings[0]), compute_cost(readings[1])};
  const std::size_t best_index = costs[1] < costs[0] ? 1 : 0;
  auto times = readings[best_index];
  for (std::size_t i = 0; i < readings.size(); ++i) {
    times.date_order_offsets_s[i] =
        costs[i] == costs[best_index] ? std::optional(readings[i].values[0] - times.values[0]) : std::nullopt;
  }
  for (std::size_t i = 0; i < times.values.size(); ++i) {
    if (!std::isnan(times.values[i])) continue;
    throw InputError(data.text.format_location(data.rows[i]),
                     fmt::format("has no valid time in the column \"{}\"; correct the cell or remove the column",
                                 data.schema.columns[column].name));
  }
  return times;
}

/// Returns the columns that give times or dates.
std::vector<SeriesTimes> read_time_columns(const CsvData& data) {
  std::vector<SeriesTimes> columns;
  for (const auto column : data.schema.find_columns(ColumnRole::time))
    columns.push_back(read_time_column(data, column));
  return columns;
}

/// Returns the times that order the rows. Dates take precedence over times of day, and those over numbers.
std::optional<SeriesTimes> select_series_times(std::vector<SeriesTimes> candidates) {
  // A constant column, such as the date of the recording, does not order the rows.
  std::erase_if(candidates, [](const SeriesTimes& times) {
    return std::ranges::adjacent_find(times.values, std::not_equal_to()) == times.values.end();
  });
  if (candidates.empty()) return std::nullopt;
  auto times = std::ranges::max(candidates, {}, [](const SeriesTimes& candidate) {
    return std::pair(candidate.has_dates, candidate.has_times_of_day);
  });
  const auto times_of_day = std::ranges::find_if(
      candidates, [](const SeriesTimes& candidate) { return !candidate.has_dates && candidate.has_times_of_day; });
  if (times.has_dates && !times.has_times_of_day && times_of_day != candidates.end())
    std::ranges::transform(times.values, times_of_day->values, times.values.begin(), std::plus());
  double day_offset_s = 0;
  for (std::size_t i = 1; i < times.values.size() && times.has_times_of_day && !times.has_dates; ++i) {
    if (times.values[i] + day_offset_s < times.values[i - 1] - seconds_per_day / 2) day_offset_s += seconds_per_day;
    times.values[i] += day_offset_s;
  }
  return times;
}

/// Returns `times` as dates if they are Unix times, or times of day beside a constant date in `columns`.
RowTimes convert_to_calendar_times(SeriesTimes times, std::span<const SeriesTimes> columns) {
  if (times.has_dates) return times;
  const auto dates = std::ranges::find_if(columns, &SeriesTimes::has_dates);
  if (times.has_times_of_day && dates != columns.end()) {
    const double date_s = std::floor(dates->values[0] / seconds_per_day) * seconds_per_day;
    for (double& value : times.values) value += date_s;
    return {std::move(times.values), true, dates->date_order_offsets_s};
  }
  for (const double units_per_second : {1.0, 1e3, 1e6, 1e9}) {
    const double end_s = times.values.back() / units_per_second;
    if (end_s < min_unix_time_s || end_s > max_unix_time_s) continue;
    for (double& value : times.values) value /= units_per_second;
    return {std::move(times.values), true};
  }
  return times;
}

}  // namespace

bool is_date_time_cell(std::string_view cell) {
  return parse_date_time(cell, DateOrder::day_first) || parse_date_time(cell, DateOrder::month_first);
}

std::optional<ColumnRole> find_series_time_role(const DelimitedText& text, const CsvSchema& schema, std::size_t index) {
  const auto& label = schema.columns[index].name;
  const auto values = text.read_numbers(index, schema.first_row);
  if (std::ranges::all_of(values, [](double value) { return std::isnan(value); })) {
    return is_date_time_cell(text.get_cell(schema.first_row, index)) ? std::optional(ColumnRole::time) : std::nullopt;
  }
  const auto name = normalize_label(label.substr(0, label.find_first_of("([")));
  if (std::ranges::count(definite_time_names, name) > 0) return ColumnRole::time;
  if (std::ranges::count(calendar_names, name) > 0) {
    const bool is_cyclic = !std::ranges::is_sorted(values) && !std::ranges::is_sorted(values, std::greater());
    return !is_cyclic && has_uniform_steps(values) ? ColumnRole::time : ColumnRole::ignored;
  }
  if (index == 0 && (label.empty() || is_row_number(values))) return ColumnRole::time;
  const bool is_monotonic = values.front() != values.back() &&
                            (std::ranges::is_sorted(values) || std::ranges::is_sorted(values, std::greater()));
  if (is_monotonic && (name.find("date") != std::string::npos || name.find("time") != std::string::npos))
    return ColumnRole::time;
  if (!has_time_word(label)) return std::nullopt;
  return is_row_number(values) || has_uniform_steps(values) ? std::optional(ColumnRole::time) : std::nullopt;
}

SeriesTimeAxis read_series_time_axis(const CsvData& data) {
  const auto columns = read_time_columns(data);
  const auto times = select_series_times(columns);
  if (!times) return {};
  const auto& values = times->values;
  const auto make_error = [&](std::size_t time_point, std::string_view cause, std::string_view fix) {
    return InputError(
        data.text.format_location(data.rows[time_point]),
        fmt::format(
            "the time in the column \"{}\" {}; {}, or rename or remove the column if it does not give the rows' times",
            data.schema.columns[times->column].name, cause, fix));
  };
  // Stacked series that were recorded at the same time would put the future into a forecast's training set.
  const bool has_consecutive_trials = !times->has_dates && !data.schema.find_columns(ColumnRole::epoch).empty();
  SeriesTimeAxis axis{.row_times = convert_to_calendar_times(*times, columns)};
  std::vector<double> intervals;
  for (std::size_t i = 1; i < values.size(); ++i) {
    if (values[i] == values[i - 1])
      throw make_error(i, "equals that of the previous row",
                       "keep one row per time, with a column per variable and a file per subject");
    if (values[i] > values[i - 1]) {
      intervals.push_back(values[i] - values[i - 1]);
    } else if (std::ranges::binary_search(data.file_starts, i) || (values[i] == values[0] && has_consecutive_trials)) {
      axis.restarts.push_back(i);
    } else if (values[i] == values[0]) {
      throw make_error(i, "returns to its first value",
                       "give each simultaneous series a column or a file of its own, or number consecutive trials in a "
                       "column \"trial\" and time them without dates");
    } else {
      throw make_error(i, "is earlier than that of the previous row", "sort the rows from the earliest to the latest");
    }
  }
  if (intervals.empty()) return axis;
  std::ranges::sort(intervals);
  const double interval = intervals[(intervals.size() - 1) / 2];
  if (times->has_dates || times->has_times_of_day) axis.interval_s = interval;
  const double max_interval =
      axis.interval_s == seconds_per_day ? max_closed_interval_s + seconds_per_day / 2 : gap_interval_factor * interval;
  for (std::size_t i = 1; i < values.size(); ++i) {
    const double row_interval = values[i] - values[i - 1];
    if (row_interval > max_interval) axis.gaps.push_back({i, std::round(row_interval / interval) - 1});
  }
  if (axis.gaps.size() > 1 && 10 * axis.gaps.size() > intervals.size()) {
    throw make_error(axis.gaps.front().index,
                     fmt::format("is irregular, with {} gaps in {} rows", axis.gaps.size(), values.size()),
                     "resample the rows to equal intervals");
  }
  return axis;
}

}  // namespace spikestudy
