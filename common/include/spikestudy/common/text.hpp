#pragma once

#include <span>
#include <string>
#include <string_view>

namespace spikestudy {

/// Converts ASCII letters to lowercase and leaves all other bytes unchanged.
std::string to_lowercase(std::string_view text);

/// Returns a view of `text` without leading and trailing spaces, tabs and line breaks.
std::string_view trim_whitespace(std::string_view text);

/// Encloses `text` in double quotes and doubles each embedded one, as for a CSV field or an SQL identifier.
std::string add_double_quotes(std::string_view text);

/// Joins `items` with `separator`, or returns "none" if there are no items. If there are more than `max_count`, lists
/// at most 16 and counts the others: "a, b and 900 more".
std::string format_truncated_list(std::span<const std::string> items, std::size_t max_count = 64,
                                  std::string_view separator = ", ");

/// Returns the last clause of an error message about `unknown_name`: `did you mean "x"?` if one of `known_names` is
/// similar, and otherwise a list of the first 24 known names.
std::string format_suggestion(std::string_view unknown_name, std::span<const std::string> known_names);

/// Formats `seconds` in a unit that suits its magnitude, for example "45 s", "12 min" or "3.5 h".
std::string format_duration(double seconds);

}  // namespace spikestudy
