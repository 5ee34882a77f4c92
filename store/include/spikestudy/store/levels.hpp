#pragma once

#include <optional>
#include <string_view>

namespace spikestudy {

/// Parses all of `text` as a number. Returns nullopt if it is not a number, or if its magnitude is at least 2^53, where
/// a double would round it.
std::optional<double> parse_exact_number(std::string_view text);

/// Like parse_exact_number(), but returns nullopt for a `level` with a leading zero, such as "007", which is an
/// identifier.
std::optional<double> parse_numeric_level(std::string_view level);

}  // namespace spikestudy
