#pragma once

// Synthetic features and tasks for the readout tests.

#include <gmock/gmock.h>

#include "spikestudy/random/random.hpp"
#include "spikestudy/readout/baseline_models.hpp"
#include "spikestudy/readout/readout.hpp"
#include "spikestudy/statistics/classification.hpp"
#include "spikestudy/statistics/regression.hpp"

namespace spikestudy::test {

using Numbers = std::vector<double>;

inline FeatureMatrix make_feature_matrix(const std::vector<Numbers>& rows) {
  FeatureMatrix matrix(rows.size(), rows[0].size());
  for (std::size_t row = 0; row < rows.size(); ++row) std::ranges::copy(rows[row], matrix.get_row(row).begin());
  return matrix;
}

inline FeatureMatrix make_noise_matrix(std::size_t row_count, std::size_t column_count, Random random) {
  FeatureMatrix matrix(row_count, column_count);
  for (double& value : matrix.values) value = random.draw_normal();
  return matrix;
}

/// Returns a task that trains on the first `targets.size()` rows, in `group_count` groups of consecutive rows, and
/// tests on the remaining rows.
inline ReadoutTask make_task(std::size_t row_count, std::size_t class_count, const Numbers& targets,
                             std::size_t group_count = 5) {
  ReadoutTask task{.class_count = class_count, .target_sets = {targets}};
  for (std::size_t row = 0; row < row_count; ++row)
    (row < targets.size() ? task.training_rows : task.test_rows).push_back(row);
  for (const std::size_t row : task.training_rows) task.groups.push_back(row * group_count / targets.size());
  return task;
}

/// Standard normal features, with `shift` added to column c for class c. The training labels repeat `pattern`; the test
/// set is balanced.
struct ClassificationFixture {
  FeatureMatrix features;
  ReadoutTask task;

  ClassificationFixture(const Numbers& pattern, std::size_t repeat_count, std::size_t column_count, double shift,
                        const Random& random) {
    Numbers labels;
    for (std::size_t i = 0; i < repeat_count; ++i) labels.insert(labels.end(), pattern.begin(), pattern.end());
    const auto class_count = static_cast<std::size_t>(std::ranges::max(pattern)) + 1;
    features = make_noise_matrix(labels.size() + 30 * class_count, column_count, random);
    task = make_task(features.row_count, class_count, labels);
    for (const std::size_t row : task.training_rows)
      features.get_row(row)[static_cast<std::size_t>(labels[row])] += shift;
    for (std::size_t i = 0; i < task.test_rows.size(); ++i)
      features.get_row(task.test_rows[i])[i % class_count] += shift;
  }

  ConfusionMatrix make_confusion_matrix(const Numbers& predicted_values) const {
    ConfusionMatrix confusion(task.class_count);
    for (std::size_t i = 0; i < predicted_values.size(); ++i)
      confusion.add(i % task.class_count, static_cast<std::size_t>(predicted_values[i]));
    return confusion;
  }
};

inline RegressionMetrics score_regression(std::span<const double> true_values, const Numbers& predicted_values) {
  std::vector<WeightedPrediction> predictions;
  predictions.reserve(true_values.size());
  for (std::size_t i = 0; i < true_values.size(); ++i) predictions.push_back({true_values[i], predicted_values.at(i)});
  return compute_regression_metrics(predictions);
}

inline auto match_values_approximately(const Numbers& expected) {
  return testing::Pointwise(testing::DoubleNear(1e-8), expected);
}

}  // namespace spikestudy::test
