#pragma once

#include <span>

#include "spikestudy/statistics/regression.hpp"

namespace spikestudy {

struct PairedComparison {
  double difference = undefined_value;  ///< In balanced accuracy, the coefficient R² or forecast skill.
  EstimateTest test;                    ///< Undefined with fewer than three units.
  std::size_t unit_count = 0;
};

/// Tests `difference` against 0 by Student's t, with the standard error of its leave-one-unit-out
/// `jackknife_estimates`.
EstimateTest run_jackknife_t_test(double difference, std::span<const double> jackknife_estimates);

/// Tests the score of `predictions` minus that of `control_predictions`, by a jackknife t test over their units. Both
/// must list the same observations in the same order. `class_count` is 0 for regression.
PairedComparison compare_predictions(std::span<const WeightedPrediction> predictions,
                                     std::span<const WeightedPrediction> control_predictions, std::size_t class_count);

}  // namespace spikestudy
