#include "spikestudy/statistics/regression.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <map>

#include "distributions.hpp"

namespace spikestudy {
namespace {

/// Weighted sums over predictions. They are additive, so a leave-one-out estimate is obtained by subtraction.
struct RegressionSums {
  enum Term {
    weight,
    true_value,
    predicted_value,
    true_value_squared,
    predicted_value_squared,
    product,
    squared_error,
    absolute_error
  };
  using Terms = Eigen::Array<double, 8, 1>;

  Terms terms = Terms::Zero();

  /// Subtracts `origin` from the values, so that a large offset does not cause cancellation in the variance.
  void add(const WeightedPrediction& prediction, const WeightedPrediction& origin) {
    const double x = prediction.true_value - origin.true_value;
    const double y = prediction.predicted_value - origin.predicted_value;
    const double error = prediction.predicted_value - prediction.true_value;
    terms += prediction.weight * Terms{1, x, y, x * x, y * y, x * y, error * error, std::abs(error)};
  }

  double get_mean(Term term) const { return terms[term] / terms[weight]; }

  /// Returns NaN for a variable that is constant up to rounding error.
  double get_variance(Term value, Term square) const {
    const double variance = get_mean(square) - get_mean(value) * get_mean(value);
    return variance > 1e-12 * get_mean(square) ? variance : undefined_value;
  }

  double get_correlation() const {
    const double covariance = get_mean(product) - get_mean(true_value) * get_mean(predicted_value);
    const double variance_product =
        get_variance(true_value, true_value_squared) * get_variance(predicted_value, predicted_value_squared);
    return std::clamp(covariance / std::sqrt(variance_product), -1.0, 1.0);
  }

  double get_unexplained_fraction() const {
    return get_mean(squared_error) / get_variance(true_value, true_value_squared);
  }
};

template <class Statistic>
ConfidenceInterval compute_jackknife_interval(const RegressionSums& total,
                                              const std::map<std::size_t, RegressionSums>& units,
                                              const Statistic& compute_statistic) {
  constexpr std::size_t min_unit_count = 4;
  if (units.size() < min_unit_count) return {};
  std::vector<double> estimates;
  estimates.reserve(units.size());
  for (const auto& unit : units)
    estimates.push_back(compute_statistic(RegressionSums{total.terms - unit.second.terms}));
  return compute_t_interval(compute_statistic(total), compute_jackknife_standard_error(estimates),
                            static_cast<double>(units.size() - 2));
}

}  // namespace

RegressionMetrics compute_regression_metrics(std::span<const WeightedPrediction> predictions) {
  if (predictions.empty()) return {};
  RegressionSums total;
  std::map<std::size_t, RegressionSums> units;
  for (const auto& prediction : predictions) {
    total.add(prediction, predictions.front());
    units[prediction.unit_id].add(prediction, predictions.front());
  }
  const auto fisher_z = compute_jackknife_interval(
      total, units, [](const RegressionSums& sums) { return std::atanh(sums.get_correlation()); });
  const auto log_unexplained = compute_jackknife_interval(
      total, units, [](const RegressionSums& sums) { return std::log(sums.get_unexplained_fraction()); });
  return {.rmse = std::sqrt(total.get_mean(RegressionSums::squared_error)),
          .mae = total.get_mean(RegressionSums::absolute_error),
          .r = total.get_correlation(),
          .r2 = 1 - total.get_unexplained_fraction(),
          .r_interval = {std::tanh(fisher_z.low), std::tanh(fisher_z.high)},
          .r2_interval = {1 - std::exp(log_unexplained.high), 1 - std::exp(log_unexplained.low)}};
}

}  // namespace spikestudy
