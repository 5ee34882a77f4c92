#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace spikestudy {

bool is_missing_cell(std::string_view cell);

/// Parses a finite number that has a decimal point or comma and no thousands separator. Returns nullopt on failure.
std::optional<double> parse_number(std::string_view cell);

/// Returns '.' or ',' if `cell` is a number in which that character is unambiguously the decimal mark, and otherwise 0.
char detect_decimal_mark(std::string_view cell);

/// Like parse_number(), but accepts the ambiguous 1,234 or 1.234 only if its mark equals the column's `decimal_mark`.
std::optional<double> parse_cell_number(std::string_view cell, char decimal_mark);

/// Returns whether `cell` is a number in an unsupported format: 1,234.5, (12), 12- or with a typographic minus sign.
bool has_unsupported_number_format(std::string_view cell);

/// Returns the error message for a `cell` that parse_cell_number() rejects.
std::string format_number_error(std::string_view cell);

}  // namespace spikestudy
