#pragma once

#include <string>
#include <vector>

#include "spikestudy/common/table.hpp"
#include "spikestudy/statistics/estimates.hpp"
#include "spikestudy/statistics/long_table.hpp"

namespace spikestudy {

/// A t test of `level_a` against `level_b`. If the variance is zero, `t` and the statistics derived from it are NaN.
struct PairComparison {
  std::vector<std::string> at_levels;
  std::string level_a;
  std::string level_b;
  std::size_t n_a = 0;
  std::size_t n_b = 0;
  double difference = undefined_value;  ///< The mean of `level_a` minus the mean of `level_b`.
  double se = undefined_value;
  double t = undefined_value;
  double df = undefined_value;
  double p = undefined_value;
  ConfidenceInterval ci95;
  double cohen_dz = undefined_value;  ///< Paired test: `difference` divided by the SD of the differences.
  /// Paired test: `difference` divided by the square root of the mean of the two variances.
  double cohen_d_av = undefined_value;
  double cohen_d = undefined_value;   ///< Unpaired tests: `difference` divided by the pooled, unadjusted SD.
  double hedges_g = undefined_value;  ///< Unpaired tests: `cohen_d` corrected for small-sample bias.
  double p_holm = undefined_value;
  double p_bh = undefined_value;
};

/// These set all members but the levels, the counts and the adjusted p values. `a` and `b` must not be empty.
PairComparison compute_paired_test(std::span<const double> a, std::span<const double> b);
PairComparison compute_welch_test(std::span<const double> a, std::span<const double> b);

struct PairwiseTests {
  std::string factor;
  std::vector<std::string> at_factors;
  bool is_paired = false;
  bool is_adjusted = false;  ///< Whether the differences are between means that are adjusted for covariates.
  std::vector<PairComparison> comparisons;  ///< Corrected for multiple comparisons as one family.
  std::size_t subject_count = 0;
  std::vector<std::string> notes;
};

/// Compares every pair of levels of `factor` at each combination of the levels of `at_factors`. Uses paired t tests if
/// `factor` varies within subjects. Otherwise uses Welch's t tests or, if `table` has covariates, the contrasts of an
/// ANCOVA of all levels. Throws InputError if a factor is unknown, `factor` has only one level, or the table has
/// missing or duplicate values that `cleaning_options` does not allow.
PairwiseTests compute_pairwise_tests(const LongTable& table, const std::string& factor,
                                     const std::vector<std::string>& at_factors = {},
                                     const TableCleaningOptions& cleaning_options = {});

/// Returns the table "pairwise", with the columns factor, at, at_level (both as in make_simple_effects_table(), or
/// null), test ("paired", "welch" or "ancova"), a, b, n_a, n_b, difference, se, t, df, p, ci95_low, ci95_high,
/// cohen_dz, cohen_d_av, cohen_d, hedges_g, p_holm and p_bh.
Table make_pairwise_table(const PairwiseTests& tests);

/// Returns the table "descriptives", which summarizes the subject means in each cell of `grouping_factors`. It has one
/// column per factor, followed by n, mean, sd, se, ci95_low, ci95_high and median. Throws InputError if a factor is
/// unknown, or the table has missing or duplicate values that `cleaning_options` does not allow.
Table make_descriptives_table(const LongTable& table, const std::vector<std::string>& grouping_factors,
                              const TableCleaningOptions& cleaning_options = {});

}  // namespace spikestudy
