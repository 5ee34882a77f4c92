#include "spikestudy/statistics/comparisons.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "distributions.hpp"
#include "factor_grid.hpp"
#include "factorial/between_model.hpp"
#include "moments.hpp"
#include "subject_means.hpp"

namespace spikestudy {
namespace {

void add_t_test(PairComparison& result) {
  result.t = result.difference / result.se;
  result.p = compute_t_two_sided_p(result.t, result.df);
  result.ci95 = compute_t_interval(result.difference, result.se, result.df);
}

/// Sets the effect sizes of `result.difference` between the independent samples `a` and `b`.
void add_pooled_effect_sizes(PairComparison& result, std::span<const double> a, std::span<const double> b) {
  const auto df = static_cast<double>(a.size() + b.size() - 2);
  result.cohen_d = result.difference / std::sqrt((sum_centered_products(a, a) + sum_centered_products(b, b)) / df);
  result.hedges_g = result.cohen_d * std::exp(std::lgamma(df / 2) - std::lgamma(df / 2 - 0.5)) / std::sqrt(df / 2);
}

/// Compares the adjusted means of two levels of `factor` in an ANCOVA of all its levels. `table` has one row per
/// subject.
PairComparison compute_adjusted_test(const LongTable& table, const std::string& factor, const std::string& level_a,
                                     const std::string& level_b) {
  const BetweenModel model({table, table.rows.size()}, {factor});
  std::vector<double> group_weights;
  for (const auto& group : model.get_groups())
    group_weights.push_back(group[0] == level_a ? 1 : group[0] == level_b ? -1 : 0);
  const auto [difference, se] = model.estimate_contrast(extract_values(table), group_weights);
  PairComparison result{.difference = difference, .se = se, .df = static_cast<double>(model.get_error_df())};
  if (se > 0) add_t_test(result);
  return result;
}

/// Subjects are in the same order at every level of a within factor, so their values are paired by index.
void compare_levels(const LongTableSubset& subset, const std::vector<std::string>& level_order, PairwiseTests& tests) {
  OrderedMap<std::vector<double>> values_by_level;
  for (const auto& level : split_by_factors(subset.table, {&tests.factor, 1})) {
    values_by_level.emplace_back(level.levels[0], extract_values(level.table));
  }
  std::ranges::sort(values_by_level, {},
                    [&](const auto& level) { return std::ranges::find(level_order, level.first); });
  const auto location = format_subset_location(tests.at_factors, subset.levels);
  if (values_by_level.size() < level_order.size()) {
    tests.notes.push_back(
        fmt::format("Some comparisons are omitted{}: a level of {} has no subjects.", location, tests.factor));
  }
  for (auto a = values_by_level.begin(); a != values_by_level.end(); ++a) {
    for (auto b = a + 1; b != values_by_level.end(); ++b) {
      auto& result = tests.comparisons.emplace_back();
      if (tests.is_adjusted) {
        result = compute_adjusted_test(subset.table, tests.factor, a->first, b->first);
        add_pooled_effect_sizes(result, a->second, b->second);
      } else {
        result = (tests.is_paired ? compute_paired_test : compute_welch_test)(a->second, b->second);
      }
      result.at_levels = subset.levels;
      result.level_a = a->first;
      result.level_b = b->first;
      result.n_a = a->second.size();
      result.n_b = b->second.size();
      if (!std::isnan(result.t)) continue;
      tests.notes.push_back(
          fmt::format("There is no test of {} against {}{}: {}.", result.level_a, result.level_b, location,
                      std::min(result.n_a, result.n_b) < 2 ? "a level has only one subject" : "the variance is zero"));
    }
  }
}

void adjust_p_values(std::vector<PairComparison>& comparisons) {
  std::vector<double> p_values(comparisons.size());
  std::ranges::transform(comparisons, p_values.begin(), &PairComparison::p);
  const auto holm_p_values = adjust_holm(p_values);
  const auto bh_p_values = adjust_benjamini_hochberg(p_values);
  for (std::size_t i = 0; i < p_values.size(); ++i) {
    comparisons[i].p_holm = holm_p_values[i];
    comparisons[i].p_bh = bh_p_values[i];
  }
}

}  // namespace

PairComparison compute_paired_test(std::span<const double> a, std::span<const double> b) {
  std::vector<double> differences(a.size());
  std::ranges::transform(a, b, differences.begin(), std::minus{});
  const auto difference_summary = compute_descriptives(differences);
  PairComparison result{
      .difference = difference_summary.mean, .se = difference_summary.se, .df = static_cast<double>(a.size() - 1)};
  if (!(difference_summary.sd > compute_rounding_tolerance(a) + compute_rounding_tolerance(b))) return result;
  add_t_test(result);
  result.cohen_dz = difference_summary.mean / difference_summary.sd;
  result.cohen_d_av = difference_summary.mean /
                      std::sqrt((sum_centered_products(a, a) + sum_centered_products(b, b)) / (2 * result.df));
  return result;
}

PairComparison compute_welch_test(std::span<const double> a, std::span<const double> b) {
  const auto summary_a = compute_descriptives(a);
  const auto summary_b = compute_descriptives(b);
  PairComparison result{.difference = summary_a.mean - summary_b.mean, .se = std::hypot(summary_a.se, summary_b.se)};
  if (!(summary_a.sd + summary_b.sd > compute_rounding_tolerance(a) + compute_rounding_tolerance(b))) return result;
  const auto df_a = static_cast<double>(summary_a.n - 1);
  const auto df_b = static_cast<double>(summary_b.n - 1);
  result.df = 1 / (std::pow(summary_a.se / result.se, 4) / df_a + std::pow(summary_b.se / result.se, 4) / df_b);
  add_t_test(result);
  add_pooled_effect_sizes(result, a, b);
  return result;
}

PairwiseTests compute_pairwise_tests(const LongTable& table, const std::string& factor,
                                     const std::vector<std::string>& at_factors,
                                     const TableCleaningOptions& cleaning_options) {
  auto factors = at_factors;
  factors.push_back(factor);
  const auto means = compute_subject_means(table, add_factors_to_design({}, table, factors), cleaning_options,
                                           AnalysisPurpose::descriptive);
  const auto level_order = table.list_levels(factor);
  if (means.table.list_levels(factor).size() < 2) {
    throw InputError("", fmt::format("factor \"{}\" has only one level, so there is nothing to compare", factor));
  }
  const bool is_paired = table.is_within_subject_factor(factor);
  PairwiseTests tests{factor, at_factors,          is_paired,  !is_paired && !table.covariates.empty(),
                      {},     means.subject_count, means.notes};
  if (is_paired && !table.covariates.empty())
    tests.notes.emplace_back(
        "Paired tests are not adjusted, because a covariate is the same at all levels of a subject.");
  for (const auto& subset : split_by_factors(means.table, at_factors)) compare_levels(subset, level_order, tests);
  adjust_p_values(tests.comparisons);
  return tests;
}

}  // namespace spikestudy
