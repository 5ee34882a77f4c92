#pragma once

#include <span>
#include <string>

#include "spikestudy/common/fields.hpp"
#include "spikestudy/common/table.hpp"
#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {

enum class CorrelationMethod { kendall, spearman, pearson };
inline Choices choices(CorrelationMethod) { return {"kendall", "spearman", "pearson"}; }

struct Correlation {
  CorrelationMethod method = CorrelationMethod::kendall;
  std::size_t n = 0;
  double estimate = undefined_value;  ///< Tau-b, rho or r. Undefined if either variable is constant.
  std::string statistic_name;         ///< T or z (Kendall), S (Spearman), t (Pearson).
  double statistic = undefined_value;
  double p = undefined_value;
  std::string p_method;                   ///< exact, normal, edgeworth or t.
  double p_asymptotic = undefined_value;  ///< Rank methods only.
  double df = undefined_value;            ///< Pearson only.
  ConfidenceInterval ci95;                ///< Pearson only.
};

/// Computes the correlation and its test as R's cor.test does. Pairs with a NaN are excluded. Throws
/// std::invalid_argument if `x` and `y` differ in length.
Correlation compute_correlation(std::span<const double> x, std::span<const double> y, CorrelationMethod method);

/// Returns the table "correlations", with one row per correlation and the columns method, n, estimate, statistic_name,
/// statistic, p, p_method, p_asymptotic, df, ci95_low and ci95_high.
Table make_correlation_table(std::span<const Correlation> correlations);

}  // namespace spikestudy
