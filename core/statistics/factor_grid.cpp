#include "factor_grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "spikestudy/common/error.hpp"

namespace spikestudy {
namespace {

using Names = std::vector<std::string>;

constexpr std::size_t max_cell_count = 100'000;

std::string format_factor_levels(std::span<const std::string> factors, std::span<const std::string> levels) {
  Names assignments;
  for (std::size_t i = 0; i < levels.size(); ++i) assignments.push_back(fmt::format("{} = {}", factors[i], levels[i]));
  return fmt::to_string(fmt::join(assignments, ", "));
}

}  // namespace

FactorGrid::FactorGrid(const LongTable& table, std::span<const std::string> factors) {
  for (const auto& name : factors) {
    auto& factor = factors_.emplace_back(Factor{name, table.get_factor_index(name), table.list_levels(name)});
    for (std::size_t i = 0; i < factor.levels.size(); ++i) factor.level_indices[factor.levels[i]] = i;
  }
}

FactorGrid::Key FactorGrid::make_key(const Observation& row) const {
  Key result;
  for (const auto& factor : factors_) result.push_back(factor.level_indices.at(row.levels[factor.column_index]));
  return result;
}

Names FactorGrid::get_levels(const Key& key) const {
  Names result;
  for (std::size_t i = 0; i < key.size(); ++i) result.push_back(factors_[i].levels[key[i]]);
  return result;
}

std::string FactorGrid::format_key(const Key& key) const {
  Names names;
  for (const auto& factor : factors_) names.push_back(factor.name);
  return format_factor_levels(names, get_levels(key));
}

std::vector<FactorGrid::Key> FactorGrid::list_keys() const {
  std::vector<Key> keys(1);
  for (const auto& factor : factors_) {
    if (keys.size() * factor.levels.size() > max_cell_count) {
      throw InputError("", fmt::format("with the {} levels of factor \"{}\", the design has more than {} cells; use "
                                       "only categorical variables as factors",
                                       factor.levels.size(), factor.name, max_cell_count));
    }
    std::vector<Key> extended_keys;
    for (const auto& key : keys) {
      for (std::size_t level_index = 0; level_index < factor.levels.size(); ++level_index)
        extended_keys.emplace_back(key).push_back(level_index);
    }
    keys = std::move(extended_keys);
  }
  return keys;
}

std::vector<std::size_t> FactorGrid::get_level_counts() const {
  std::vector<std::size_t> counts(factors_.size());
  std::ranges::transform(factors_, counts.begin(), [](const Factor& factor) { return factor.levels.size(); });
  return counts;
}

std::string format_subset_location(std::span<const std::string> factors, std::span<const std::string> levels) {
  return factors.empty() ? "" : fmt::format(" at {}", format_factor_levels(factors, levels));
}

}  // namespace spikestudy
