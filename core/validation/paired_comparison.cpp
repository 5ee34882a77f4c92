#include "spikestudy/validation/paired_comparison.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

namespace spikestudy {
namespace {

/// The weighted sums of one class, or of all observations of a regression.
struct ImprovementSums {
  double improvement = 0;  ///< The reduction in the 0-1 loss or in the squared error.
  double weight = 0;
};

/// Returns the mean improvement, with equal weight for each class that remains after `excluded_sums` is subtracted.
double compute_mean_improvement(std::span<const ImprovementSums> total_sums,
                                std::span<const ImprovementSums> excluded_sums) {
  std::vector<double> class_means;
  for (std::size_t c = 0; c < total_sums.size(); ++c) {
    const double weight = total_sums[c].weight - excluded_sums[c].weight;
    if (weight > 0) class_means.push_back((total_sums[c].improvement - excluded_sums[c].improvement) / weight);
  }
  return compute_mean(class_means);
}

double compute_target_variance(std::span<const WeightedPrediction> predictions) {
  double weight = 0, sum = 0, squared_sum = 0;
  for (const auto& prediction : predictions) {
    const double deviation = prediction.true_value - predictions.front().true_value;
    weight += prediction.weight;
    sum += prediction.weight * deviation;
    squared_sum += prediction.weight * deviation * deviation;
  }
  return (squared_sum - sum * sum / weight) / weight;
}

}  // namespace

EstimateTest run_jackknife_t_test(double difference, std::span<const double> jackknife_estimates) {
  constexpr double max_rounding_error = 1e-9;
  const double se = compute_jackknife_standard_error(jackknife_estimates);
  const auto df = static_cast<double>(jackknife_estimates.size() - 1);
  auto test = run_estimate_t_test(difference, se, df);
  // If every unit has the same difference, t is undefined, and the sign test applies.
  if (se < max_rounding_error) test.p = std::abs(difference) < max_rounding_error ? 1 : std::exp2(-df);
  return test;
}

PairedComparison compare_predictions(std::span<const WeightedPrediction> predictions,
                                     std::span<const WeightedPrediction> control_predictions, std::size_t class_count) {
  const double variance = class_count == 0 ? compute_target_variance(predictions) : 1;
  const auto compute_loss = [&](const WeightedPrediction& prediction) {
    const double error = prediction.predicted_value - prediction.true_value;
    return class_count == 0 ? error * error / variance : static_cast<double>(error != 0);
  };
  const std::vector<ImprovementSums> zero_sums(std::max<std::size_t>(class_count, 1));
  auto total_sums = zero_sums;
  std::map<std::size_t, std::vector<ImprovementSums>> sums_by_unit;
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    const auto& prediction = predictions[i];
    const auto class_index = class_count == 0 ? 0 : static_cast<std::size_t>(prediction.true_value);
    for (auto* sums : {&total_sums, &sums_by_unit.try_emplace(prediction.unit_id, zero_sums).first->second}) {
      (*sums)[class_index].improvement +=
          prediction.weight * (compute_loss(control_predictions[i]) - compute_loss(prediction));
      (*sums)[class_index].weight += prediction.weight;
    }
  }
  PairedComparison comparison{compute_mean_improvement(total_sums, zero_sums), {}, sums_by_unit.size()};
  if (comparison.unit_count < 3) return comparison;
  std::vector<double> jackknife_estimates;
  jackknife_estimates.reserve(sums_by_unit.size());
  for (const auto& [unit_id, sums] : sums_by_unit)
    jackknife_estimates.push_back(compute_mean_improvement(total_sums, sums));
  comparison.test = run_jackknife_t_test(comparison.difference, jackknife_estimates);
  return comparison;
}

}  // namespace spikestudy
