#pragma once

#include <span>

#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {

struct WeightedPrediction {
  double true_value = 0;
  double predicted_value = 0;
  double weight = 1;
  std::size_t unit_id = 0;  ///< An arbitrary ID of the independent unit, such as the subject, of the prediction.
};

struct RegressionMetrics {
  double rmse = undefined_value;
  double mae = undefined_value;
  double r = undefined_value;
  /// The coefficient of determination, 1 - SS_residual / SS_total. It can be negative.
  double r2 = undefined_value;
  ConfidenceInterval r_interval;
  ConfidenceInterval r2_interval;
};

/// Computes weighted metrics. The intervals are jackknife t intervals over the units, on the scales atanh(r) and
/// log(1 - r2). They are NaN with fewer than four units.
RegressionMetrics compute_regression_metrics(std::span<const WeightedPrediction> predictions);

}  // namespace spikestudy
