#include "spikestudy/results/wide_format.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

using Indices = std::vector<std::size_t>;

/// A table's rows, grouped by some of its columns in order of first appearance.
struct RowGroups {
  RowGroups(const TextTable& text_table, std::span<const std::size_t> columns) {
    std::map<Names, std::size_t> group_indices;
    for (std::size_t row = 0; row < text_table.get_row_count(); ++row) {
      Names key;
      for (const auto column : columns) key.push_back(text_table.get_text(row, column));
      const auto [group, is_new] = group_indices.emplace(key, levels.size());
      group_by_row.push_back(group->second);
      if (!is_new) continue;
      levels.push_back(std::move(key));
      first_rows.push_back(row);
    }
  }

  bool is_constant_within(const Table& table, std::size_t column) const {
    for (std::size_t row = 0; row < group_by_row.size(); ++row) {
      if (table.rows[row][column] != table.rows[first_rows[group_by_row[row]]][column]) return false;
    }
    return true;
  }

  std::vector<Names> levels;
  Indices first_rows;
  Indices group_by_row;
};

void check_one_row_per_cell(const Table& table, const RowGroups& row_groups, const RowGroups& cells) {
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> first_rows_by_cell;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    const auto first =
        first_rows_by_cell.emplace(std::pair(row_groups.group_by_row[row], cells.group_by_row[row]), row).first->second;
    if (first == row) continue;
    Names differing_columns;
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      if (table.rows[row][column] != table.rows[first][column]) differing_columns.push_back(table.columns[column]);
    }
    throw InputError("--wide", fmt::format("\"{}\" has two rows for \"{}\", which differ in {}; add the factor that "
                                           "distinguishes them to --wide or --by, or choose a level with --where",
                                           fmt::join(row_groups.levels[row_groups.group_by_row[row]], ", "),
                                           fmt::join(cells.levels[cells.group_by_row[row]], ", "),
                                           fmt::join(differing_columns, ", ")));
  }
}

void check_distinct_names(const Names& columns) {
  std::set<std::string> used_names;
  for (const auto& name : columns) {
    if (used_names.insert(to_lowercase(name)).second) continue;
    throw InputError("--wide",
                     fmt::format("two columns would be called \"{}\"; put the factors in another order", name));
  }
}

}  // namespace

Table pivot_wider(const Table& table, const WideOptions& options) {
  const auto text_table = to_text_table(table);
  Names names = options.id_columns;
  names.insert(names.end(), options.factors.begin(), options.factors.end());
  names.insert(names.end(), options.value_columns.begin(), options.value_columns.end());
  const auto named_columns = find_distinct_columns(text_table, names);
  const auto pivot_columns = std::span(named_columns).subspan(options.id_columns.size());
  const RowGroups row_groups(text_table, std::span(named_columns).first(options.id_columns.size()));
  const RowGroups cells(text_table, pivot_columns.first(options.factors.size()));
  check_one_row_per_cell(table, row_groups, cells);

  Table wide_table{table.name, {}, std::vector<Row>(row_groups.levels.size())};
  Indices value_column_indices(named_columns.end() - std::ssize(options.value_columns), named_columns.end());
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    if (std::ranges::count(pivot_columns, column) > 0) continue;
    if (row_groups.is_constant_within(table, column)) {
      wide_table.columns.push_back(table.columns[column]);
      for (std::size_t i = 0; i < wide_table.rows.size(); ++i)
        wide_table.rows[i].push_back(table.rows[row_groups.first_rows[i]][column]);
    } else if (options.value_columns.empty()) {
      value_column_indices.push_back(column);
    }
  }
  for (const auto value_column : value_column_indices) {
    const auto first = wide_table.columns.size();
    for (const auto& levels : cells.levels) {
      wide_table.columns.push_back(fmt::format("{}_{}", table.columns[value_column], fmt::join(levels, "_")));
    }
    for (auto& row : wide_table.rows) row.resize(wide_table.columns.size());
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      wide_table.rows[row_groups.group_by_row[row]][first + cells.group_by_row[row]] = table.rows[row][value_column];
    }
  }
  check_distinct_names(wide_table.columns);
  return wide_table;
}

}  // namespace spikestudy
