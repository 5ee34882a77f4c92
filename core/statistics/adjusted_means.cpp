#include <fmt/format.h>

#include <algorithm>

#include "distributions.hpp"
#include "factor_grid.hpp"
#include "factorial/between_model.hpp"

namespace spikestudy {
namespace {

/// Returns equal weights, which sum to 1, for the groups that have the same levels of `factors` as `row`.
std::vector<double> make_marginal_weights(const BetweenModel& model, const LongTable& table,
                                          std::span<const std::string> factors, const Observation& row) {
  std::vector<double> weights;
  for (const auto& group : model.get_groups()) {
    // The between factors are the first columns of `table`.
    weights.push_back(std::ranges::all_of(factors, [&](const std::string& factor) {
      const std::size_t index = table.get_factor_index(factor);
      return index >= group.size() || group[index] == row.levels[index];
    }));
  }
  const auto group_count = static_cast<double>(std::ranges::count(weights, 1));
  for (double& weight : weights) weight /= group_count;
  return weights;
}

}  // namespace

std::vector<AdjustedMean> compute_adjusted_means(const LongTable& table, const AnovaDesign& design,
                                                 const std::vector<std::string>& factors,
                                                 const TableCleaningOptions& cleaning_options) {
  AnovaDesign marginal_design{.between_factors = design.between_factors};
  for (const auto& factor : factors) {
    if (std::ranges::count(factors, factor) > 1)
      throw InputError("", fmt::format("the factors of the means list \"{}\" twice", factor));
    if (std::ranges::count(design.within_factors, factor) > 0) {
      marginal_design.within_factors.push_back(factor);
    } else if (std::ranges::count(design.between_factors, factor) == 0) {
      throw InputError("", fmt::format("\"{}\" is not a within or a between factor, so it has no means", factor));
    }
  }
  const auto means = compute_subject_means(table, marginal_design, cleaning_options, AnalysisPurpose::descriptive);
  const BetweenModel model(means, design.between_factors);
  const FactorGrid within_grid(means.table, marginal_design.within_factors);
  std::map<FactorGrid::Key, std::vector<double>> values_by_cell;
  for (const auto& row : means.table.rows) values_by_cell[within_grid.make_key(row)].push_back(row.value);

  std::vector<AdjustedMean> adjusted_means;
  for (const auto& [levels, subset] : split_by_factors(means.table, factors)) {
    const auto& row = subset.rows.front();
    const auto [mean, se] = model.estimate_contrast(values_by_cell.at(within_grid.make_key(row)),
                                                    make_marginal_weights(model, means.table, factors, row));
    adjusted_means.push_back({levels, subset.rows.size(), mean, se,
                              compute_t_interval(mean, se, static_cast<double>(model.get_error_df()))});
  }
  return adjusted_means;
}

}  // namespace spikestudy
