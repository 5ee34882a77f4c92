#include "spikestudy/common/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace spikestudy {
namespace {

std::size_t compute_edit_distance(std::string_view source, std::string_view target) {
  std::vector<std::size_t> row(target.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char character : source) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t substitution_cost = diagonal + (character == target[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({substitution_cost, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string to_lowercase(std::string_view text) {
  std::string lowercase_text(text);
  for (char& character : lowercase_text) {
    if (character >= 'A' && character <= 'Z') character = static_cast<char>(character - 'A' + 'a');
  }
  return lowercase_text;
}

std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view whitespace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(whitespace), text.size()));
  return text.substr(0, text.find_last_not_of(whitespace) + 1);
}

std::string add_double_quotes(std::string_view text) {
  std::string quoted_text = "\"";
  for (const char character : text) quoted_text.append(character == '"' ? 2 : 1, character);
  return quoted_text + '"';
}

std::string format_truncated_list(std::span<const std::string> items, std::size_t max_count,
                                  std::string_view separator) {
  if (items.size() <= max_count) return items.empty() ? "none" : fmt::to_string(fmt::join(items, separator));
  const auto listed_items = items.first(std::min<std::size_t>(max_count, 16));
  return fmt::format("{} and {} more", fmt::join(listed_items, separator), items.size() - listed_items.size());
}

std::string format_suggestion(std::string_view unknown_name, std::span<const std::string> known_names) {
  if (known_names.empty()) return "there are none";
  const auto lowercase_input = to_lowercase(unknown_name);
  const auto compute_name_distance = [&](const std::string& name) {
    const auto lowercase_name = to_lowercase(name);
    const bool is_unit_suffix_missing = lowercase_name.starts_with(lowercase_input + "_");
    return is_unit_suffix_missing ? 1 : compute_edit_distance(lowercase_input, lowercase_name);
  };
  const auto& nearest_name = *std::ranges::min_element(known_names, {}, compute_name_distance);
  if (compute_name_distance(nearest_name) <= 1 + lowercase_input.size() / 3)
    return fmt::format("did you mean \"{}\"?", nearest_name);
  const auto listed_names = known_names.first(std::min<std::size_t>(known_names.size(), 24));
  return fmt::format("choose from {}{}", fmt::join(listed_names, ", "),
                     listed_names.size() < known_names.size() ? ", ..." : "");
}

std::string format_duration(double seconds) {
  if (seconds < 90) return fmt::format("{:.0f} s", seconds);
  if (seconds < 90 * 60) return fmt::format("{:.0f} min", seconds / 60);
  return fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace spikestudy
