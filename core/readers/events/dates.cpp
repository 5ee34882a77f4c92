#include "dates.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <vector>

#include "spikestudy/common/text.hpp"
#include "text/cell.hpp"
#include "text/tokenize.hpp"

namespace spikestudy {
namespace {

constexpr std::string_view date_digits = "0123456789";

/// Returns the number of `text`, which has up to four digits or is the English name of a month, or otherwise -1.
int parse_date_part(std::string_view text) {
  constexpr std::array<std::string_view, 12> month_names{"january",   "february", "march",    "april",
                                                         "may",       "june",     "july",     "august",
                                                         "september", "october",  "november", "december"};
  if (text.size() <= 4 && text.find_first_not_of(date_digits) == std::string_view::npos)
    return static_cast<int>(parse_number(text).value_or(-1));
  const auto* const month = std::ranges::find_if(
      month_names, [&](std::string_view name) { return text.size() >= 3 && name.starts_with(text); });
  return month == month_names.end() ? -1 : static_cast<int>(month - month_names.begin()) + 1;
}

std::optional<double> parse_date_s(std::string_view text, DateOrder order) {
  std::vector<std::string_view> parts;
  for (auto remainder = text; !remainder.empty();) {
    const auto part = remainder.substr(0, remainder.find_first_of("-/., "));
    remainder.remove_prefix(std::min(part.size() + 1, remainder.size()));
    if (!part.empty()) parts.push_back(part);
  }
  const auto is_name = [](std::string_view part) { return part.find_first_of(date_digits) == std::string_view::npos; };
  const bool starts_with_year = !parts.empty() && parts[0].size() == 4 && !is_name(parts[0]);
  if (parts.size() == 2 && starts_with_year && !parse_number(text)) parts.emplace_back("1");
  if (parts.size() != 3) return std::nullopt;
  if (!starts_with_year) {
    const bool starts_with_month = is_name(parts[0]) || (order == DateOrder::month_first && !is_name(parts[1]));
    parts = {parts[2], parts[starts_with_month ? 0 : 1], parts[starts_with_month ? 1 : 0]};
  }
  int year = parse_date_part(parts[0]);
  const int month = parse_date_part(parts[1]);
  const int day = parse_date_part(parts[2]);
  if (year < 0 || parts[0].size() % 2 != 0 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  if (parts[0].size() == 2) year += year < 69 ? 2000 : 1900;  // As in POSIX strptime().
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return seconds_per_day * static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

/// Parses "H:MM" or "H:MM:SS.fff".
std::optional<double> parse_clock_s(std::string_view text) {
  const auto hours = parse_number(consume_token(text, ':'));
  const auto minutes = parse_number(consume_token(text, ':'));
  const auto seconds = text.empty() ? std::optional(0.0) : parse_number(text);
  if (!hours || !minutes || !seconds) return std::nullopt;
  return (*hours * 60 + *minutes) * 60 + *seconds;
}

std::optional<double> parse_time_of_day_s(std::string_view text) {
  const auto clock_text = text.substr(0, text.find_first_not_of("0123456789:.,"));
  const auto suffix = trim_whitespace(text.substr(clock_text.size()));
  const auto time_s = parse_clock_s(clock_text);
  if (!time_s || suffix.empty() || suffix == "z" || suffix == "utc") return time_s;
  constexpr double half_day_s = seconds_per_day / 2;
  if (suffix == "am" || suffix == "pm")
    return *time_s - (*time_s >= half_day_s ? half_day_s : 0) + (suffix == "pm" ? half_day_s : 0);
  if (suffix.size() < 3 || (suffix[0] != '+' && suffix[0] != '-')) return std::nullopt;
  const int offset_minutes = 60 * parse_date_part(suffix.substr(1, 2)) +
                             (suffix.size() < 5 ? 0 : parse_date_part(suffix.substr(suffix.size() - 2)));
  return *time_s + (suffix[0] == '+' ? -60 : 60) * offset_minutes;
}

}  // namespace

std::optional<DateTime> parse_date_time(std::string_view text, DateOrder order) {
  const auto lowercase_text = to_lowercase(text);
  std::string_view date_text = lowercase_text;
  DateTime date_time;
  if (const auto colon_offset = date_text.find(':'); colon_offset != std::string_view::npos) {
    const auto time_offset = date_text.substr(0, colon_offset).find_last_not_of(date_digits) + 1;
    date_time.time_s = parse_time_of_day_s(date_text.substr(time_offset));
    if (!date_time.time_s) return std::nullopt;
    if (time_offset == 0) return date_time;
    date_text = date_text.substr(0, time_offset - 1);
  }
  date_time.date_s = parse_date_s(date_text, order);
  return date_time.date_s ? std::optional(date_time) : std::nullopt;
}

}  // namespace spikestudy
