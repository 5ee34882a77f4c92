#pragma once

#include <optional>
#include <string_view>

namespace spikestudy {

constexpr double seconds_per_day = 86400;

/// The order of the numbers in a date that ends with the year, such as 01/02/2020.
enum class DateOrder { day_first, month_first };

/// A date, a time of day, or both.
struct DateTime {
  std::optional<double> date_s;  ///< From 1970 to the start of the day.
  std::optional<double> time_s;  ///< From the start of the day, minus the time zone's offset.

  double get_total_s() const { return date_s.value_or(0) + time_s.value_or(0); }
};

/// Parses text such as "2020-01-31", "2020-01", "31.01.2020 10:00", "1/31/20 1:00:05 PM", "31-Jan-2020",
/// "Jan 31, 2020", "2020-01-31T10:00:00+01:00" or "10:00:01.5". Returns std::nullopt for any other text.
std::optional<DateTime> parse_date_time(std::string_view text, DateOrder order);

}  // namespace spikestudy
