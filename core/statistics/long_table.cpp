#include "spikestudy/statistics/long_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "factor_grid.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {

std::size_t LongTable::get_factor_index(const std::string& factor) const {
  const auto iterator = std::ranges::find(factors, factor);
  if (iterator == factors.end()) {
    throw InputError("", fmt::format("there is no factor \"{}\"; {}", factor, format_suggestion(factor, factors)));
  }
  return iterator - factors.begin();
}

std::vector<std::string> LongTable::list_levels(const std::string& factor) const {
  const std::size_t index = get_factor_index(factor);
  std::vector<std::string> result;
  std::set<std::string_view> unique_levels;
  for (const auto& row : rows) {
    if (unique_levels.insert(row.levels[index]).second) result.push_back(row.levels[index]);
  }
  return result;
}

bool LongTable::is_within_subject_factor(const std::string& factor) const {
  const std::size_t index = get_factor_index(factor);
  std::map<std::string_view, std::string_view> first_level_by_subject;
  return std::ranges::any_of(rows, [&](const Observation& row) {
    return first_level_by_subject.emplace(row.subject, row.levels[index]).first->second != row.levels[index];
  });
}

std::vector<LongTableSubset> split_by_factors(const LongTable& table, std::span<const std::string> factors) {
  const FactorGrid grid(table, factors);
  std::map<FactorGrid::Key, LongTable> tables;
  for (const auto& row : table.rows) tables[grid.make_key(row)].rows.push_back(row);
  std::vector<LongTableSubset> subsets;
  subsets.reserve(tables.size());
  for (auto& [key, subset] : tables)
    subsets.push_back({grid.get_levels(key), {table.factors, std::move(subset.rows), table.covariates}});
  return subsets;
}

}  // namespace spikestudy
