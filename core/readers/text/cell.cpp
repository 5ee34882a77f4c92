#include "cell.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

bool is_digit(char character) { return character >= '0' && character <= '9'; }

/// Returns the mark in a number such as 1,234 or -12.345, where it could also be a thousands separator, or else 0.
char find_ambiguous_mark(std::string_view cell) {
  if (cell.starts_with('-') || cell.starts_with('+')) cell.remove_prefix(1);
  if (cell.size() < 5 || cell.size() > 7 || cell.front() == '0') return 0;
  const char mark = cell[cell.size() - 4];
  return (mark == '.' || mark == ',') && std::ranges::count_if(cell, is_digit) + 1 == std::ssize(cell) ? mark : '\0';
}

}  // namespace

bool is_missing_cell(std::string_view cell) {
  if (cell.size() > 4) return false;
  const auto lowercase_cell = to_lowercase(cell);
  return cell.empty() || cell == "NA" || lowercase_cell == "n/a" || lowercase_cell == "nan" || lowercase_cell == "#n/a";
}

std::optional<double> parse_number(std::string_view cell) {
  if (cell.starts_with('+') && !cell.starts_with("+-")) cell.remove_prefix(1);
  std::string normalized_text;
  if (const auto comma_offset = cell.find(','); comma_offset != std::string_view::npos) {
    normalized_text = cell;
    normalized_text[comma_offset] = '.';
    cell = normalized_text;
  }
  double value = 0;
  const auto [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (error != std::errc() || end != cell.data() + cell.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

char detect_decimal_mark(std::string_view cell) {
  const auto* mark = std::ranges::find_if(cell, [](char character) { return character == '.' || character == ','; });
  return mark != cell.end() && find_ambiguous_mark(cell) == 0 && parse_number(cell) ? *mark : '\0';
}

std::optional<double> parse_cell_number(std::string_view cell, char decimal_mark) {
  const char ambiguous_mark = find_ambiguous_mark(cell);
  return ambiguous_mark == 0 || ambiguous_mark == decimal_mark ? parse_number(cell) : std::nullopt;
}

bool has_unsupported_number_format(std::string_view cell) {
  constexpr std::string_view typographic_minus = "\u2212";
  auto unsigned_text = cell;
  if (unsigned_text.starts_with(typographic_minus)) unsigned_text.remove_prefix(typographic_minus.size());
  if (unsigned_text.starts_with('(')) unsigned_text.remove_prefix(1);
  if (unsigned_text.ends_with(')') || unsigned_text.ends_with('-')) unsigned_text.remove_suffix(1);
  for (const std::string_view currency_sign : {"$", "\u20ac", "\u00a3"}) {
    if (unsigned_text.starts_with(currency_sign)) unsigned_text.remove_prefix(currency_sign.size());
  }
  // Without a decimal point, a cell such as "1B" is more likely a label than an amount.
  const std::string_view unit_suffixes = unsigned_text.find('.') == std::string_view::npos ? "%" : "%KMB";
  if (!unsigned_text.empty() && unit_suffixes.find(unsigned_text.back()) != std::string_view::npos)
    unsigned_text.remove_suffix(1);
  std::string ungrouped_text(unsigned_text);
  std::erase(ungrouped_text, ',');
  return !parse_number(cell) && parse_number(ungrouped_text);
}

std::string format_number_error(std::string_view cell) {
  if (cell.empty()) return "is empty, but a number is required";
  if (is_missing_cell(cell)) return fmt::format("is missing (\"{}\"), but a number is required", cell);
  if (const char mark = find_ambiguous_mark(cell); mark != 0) {
    return fmt::format(
        "in \"{}\", the \"{}\" could be a decimal mark or a thousands separator; save the file with one kind of "
        "decimal mark and no thousands separators",
        cell, mark);
  }
  return fmt::format("\"{}\" is not a finite number; write it like -1234.5, with no unit or thousands separator", cell);
}

}  // namespace spikestudy
