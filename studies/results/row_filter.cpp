#include "spikestudy/results/row_filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/store/levels.hpp"

namespace spikestudy {
namespace {

/// Indexes the distinct values of one column by text and by numeric value.
class LevelIndex {
 public:
  LevelIndex(const TextTable& text_table, std::size_t column) : levels_(text_table.list_levels(column)) {
    for (const auto& level : levels_) {
      if (const auto number = parse_numeric_level(level)) levels_by_number_[*number].push_back(level);
    }
    for (std::size_t row = 0; row < text_table.get_row_count(); ++row) cells_.insert(text_table.get_text(row, column));
    for (const auto& cell : cells_)
      max_comma_count_ = std::max<std::size_t>(max_comma_count_, std::ranges::count(cell, ','));
  }

  const Names& get_levels() const { return levels_; }

  /// Selects the longest level with which the comma-separated `list` starts, and removes it from `list`, but not the
  /// comma after it. Returns false if `list` starts with no level.
  bool consume_level(std::string_view& list) {
    std::vector<std::size_t> end_offsets{std::min(list.find(','), list.size())};
    while (end_offsets.size() <= max_comma_count_ && end_offsets.back() < list.size()) {
      end_offsets.push_back(std::min(list.find(',', end_offsets.back() + 1), list.size()));
    }
    for (const auto end : std::views::reverse(end_offsets)) {
      if (!select_level(std::string(trim_whitespace(list.substr(0, end))))) continue;
      list.remove_prefix(end);
      return true;
    }
    return false;
  }

  bool is_selected(const std::string& cell) const { return selected_levels_.contains(cell); }

 private:
  /// An exact match has priority over an equal number. Empty text selects empty cells, such as a group model's subject.
  bool select_level(const std::string& text) {
    if (text.empty() || cells_.contains(text)) {
      selected_levels_.insert(text);
      return true;
    }
    const auto number = parse_numeric_level(text);
    const auto match = number ? levels_by_number_.find(*number) : levels_by_number_.end();
    if (match == levels_by_number_.end()) return false;
    selected_levels_.insert(match->second.begin(), match->second.end());
    return true;
  }

  Names levels_;
  std::set<std::string> cells_;
  std::map<double, Names> levels_by_number_;
  std::size_t max_comma_count_ = 0;
  std::set<std::string> selected_levels_;
};

/// Removes the leading "column=" from `text`, and returns that column. A column's name may itself contain "=".
std::size_t consume_column(const TextTable& text_table, std::string_view& text) {
  const auto first_separator_index = text.find('=');
  if (first_separator_index == std::string_view::npos) {
    throw InputError("--where", fmt::format("must be column=level, not \"{}\"", text));
  }
  auto separator_index = first_separator_index;
  while (separator_index != std::string_view::npos && !text_table.find_column(text.substr(0, separator_index))) {
    separator_index = text.find('=', separator_index + 1);
  }
  const auto column = text_table.get_column_index(trim_whitespace(
      text.substr(0, separator_index == std::string_view::npos ? first_separator_index : separator_index)));
  text.remove_prefix(separator_index + 1);
  return column;
}

/// Each of `condition_texts` is "column=level", followed by any number of ",level" and ",column=level".
std::map<std::size_t, LevelIndex> parse_where(const TextTable& text_table, const Names& condition_texts) {
  std::map<std::size_t, LevelIndex> conditions;
  for (std::string_view text : condition_texts) {
    auto column = consume_column(text_table, text);
    while (true) {
      auto& level_index = conditions.try_emplace(column, text_table, column).first->second;
      const auto item = trim_whitespace(text.substr(0, text.find(',')));
      if (level_index.consume_level(text)) {
        if (text.size() <= 1) break;
        text.remove_prefix(1);
      } else if (item.find('=') != std::string_view::npos && text_table.find_column(item.substr(0, item.find('=')))) {
        column = consume_column(text_table, text);
      } else {
        throw InputError(text_table.get_path().string(),
                         fmt::format("column \"{}\" has no level \"{}\"; {}", text_table.get_column_names()[column],
                                     item, format_suggestion(item, level_index.get_levels())));
      }
    }
  }
  return conditions;
}

}  // namespace

std::vector<std::size_t> find_matching_rows(const TextTable& text_table, const Names& condition_texts) {
  const auto conditions = parse_where(text_table, condition_texts);
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < text_table.get_row_count(); ++row) {
    const auto satisfies_condition = [&](const auto& entry) {
      return entry.second.is_selected(text_table.get_text(row, entry.first));
    };
    if (std::ranges::all_of(conditions, satisfies_condition)) rows.push_back(row);
  }
  if (rows.empty() && !condition_texts.empty())
    throw InputError(text_table.get_path().string(), "no row satisfies every --where");
  return rows;
}

Table select_rows(Table table, const Names& condition_texts) {
  if (condition_texts.empty()) return table;
  std::vector<Row> rows;
  for (const auto row : find_matching_rows(to_text_table(table), condition_texts))
    rows.push_back(std::move(table.rows[row]));
  table.rows = std::move(rows);
  return table;
}

std::vector<std::size_t> find_distinct_columns(const TextTable& text_table, const Names& names) {
  DiagnosticList diagnostics;
  std::vector<std::size_t> columns;
  for (const auto& name : names) {
    if (!diagnostics.catch_errors("", [&] { columns.push_back(text_table.get_column_index(name)); })) continue;
    if (std::ranges::count(columns, columns.back()) > 1) {
      diagnostics.add(text_table.get_path().string(),
                      fmt::format("column \"{}\" is named twice; it can have only one role", name));
    }
  }
  diagnostics.throw_if_any();
  return columns;
}

}  // namespace spikestudy
