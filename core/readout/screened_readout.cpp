// Sure independence screening (Fan and Lv 2008), followed by ridge regression. Plain ridge regression cannot find an
// effect that is confined to a small fraction of the features.

#include "spikestudy/readout/screened_readout.hpp"

#include <algorithm>
#include <cmath>

#include "algebra.hpp"
#include "fold_preprocessing.hpp"
#include "spikestudy/common/progress.hpp"
#include "spikestudy/readout/baseline_models.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t max_screened_count = 128;
/// A feature is a candidate if its correlation is at least this fraction of the greatest, or this many standard errors.
constexpr double min_relative_correlation = 0.6;
constexpr double min_correlation_z = 4;
/// Features that are equal up to rounding error must be ranked alike on every CPU.
constexpr double correlation_resolution = 1e-7;
/// The number of target sets whose correlations are computed in one matrix product.
constexpr std::size_t screening_batch_size = 32;

/// Two classes need only one indicator.
Eigen::Index count_screening_outputs(std::size_t class_count) {
  return class_count > 2 ? static_cast<Eigen::Index>(class_count) : 1;
}

/// Returns each target set's values or class indicators as columns, centered and with a norm of 1 or 0.
Eigen::MatrixXd normalize_screening_outputs(std::span<const std::vector<double>> target_sets, std::size_t class_count) {
  const auto output_count = count_screening_outputs(class_count);
  Eigen::MatrixXd outputs(std::ssize(target_sets.front()), output_count * std::ssize(target_sets));
  for (Eigen::Index offset = 0; const auto& targets : target_sets) {
    outputs.middleCols(offset, output_count) =
        output_count > 1 ? encode_one_hot(targets, class_count) : Eigen::MatrixXd(to_eigen_vector(targets));
    offset += output_count;
  }
  for (auto output : outputs.colwise()) {
    output.array() -= output.mean();
    output.normalize();
  }
  return outputs;
}

/// Returns the ascending indices of the selected features. `correlations` has a row per feature and a column per
/// output.
std::vector<std::size_t> screen_features(const MatrixView& correlations, double sample_count) {
  std::vector<std::size_t> indices;
  std::vector<std::pair<double, std::size_t>> candidates;
  for (const auto column : correlations.colwise()) {
    const double min_correlation =
        std::min(min_relative_correlation * column.cwiseAbs().maxCoeff(), min_correlation_z / std::sqrt(sample_count));
    candidates.clear();
    for (Eigen::Index i = 0; i < column.size(); ++i) {
      if (std::abs(column[i]) >= min_correlation)
        candidates.emplace_back(-std::round(std::abs(column[i]) / correlation_resolution), i);
    }
    const auto count = std::min(candidates.size(), max_screened_count);
    std::ranges::nth_element(candidates, candidates.begin() + static_cast<std::ptrdiff_t>(count));
    for (const auto& candidate : std::span(candidates).first(count)) indices.push_back(candidate.second);
  }
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
  return indices;
}

FeatureMatrix extract_screened_columns(const FeatureMatrix& features, std::span<const std::size_t> columns) {
  FeatureMatrix selected_features(features.row_count, columns.size());
  for (std::size_t row = 0; row < features.row_count; ++row) {
    std::ranges::transform(columns, selected_features.get_row(row).begin(),
                           [&](std::size_t column) { return features.get_row(row)[column]; });
  }
  return selected_features;
}

}  // namespace

ReadoutPredictions predict_screened(const FeatureMatrix& features, const ReadoutTask& task,
                                    std::optional<double> penalty) {
  const auto sample_count = static_cast<double>(task.training_rows.size());
  auto training_samples = standardize_fold(features, task).training_samples;
  training_samples /= std::sqrt(sample_count);
  const auto output_count = count_screening_outputs(task.class_count);
  ReadoutTask single_task{task.training_rows, task.test_rows, task.groups, task.class_count, {}, task.centering_groups};
  ReadoutPredictions predictions;
  Eigen::MatrixXd correlations;
  for (std::size_t i = 0; i < task.target_sets.size(); ++i) {
    if (i % screening_batch_size == 0) {
      const auto batch =
          std::span(task.target_sets).subspan(i, std::min(screening_batch_size, task.target_sets.size() - i));
      correlations = multiply_matrices(training_samples, normalize_screening_outputs(batch, task.class_count));
    }
    const auto offset = static_cast<Eigen::Index>(i % screening_batch_size) * output_count;
    const auto columns = screen_features(correlations.middleCols(offset, output_count), sample_count);
    single_task.target_sets = {task.target_sets[i]};
    auto result = predict_linear(extract_screened_columns(features, columns), single_task,
                                 penalty.value_or(static_cast<double>(columns.size())));
    predictions.values.push_back(std::move(result.values.front()));
    report_progress();
    if (i > 0) continue;
    predictions.class_scores = std::move(result.class_scores);
    predictions.feature_contributions.resize(features.column_count);
    for (std::size_t k = 0; k < result.feature_contributions.size(); ++k)
      predictions.feature_contributions[columns[k]] = result.feature_contributions[k];
  }
  return predictions;
}

ResourceCost estimate_screened_cost(const ReadoutSize& size) {
  constexpr double element_s = 2e-9;
  const auto output_count = static_cast<double>(count_screening_outputs(static_cast<std::size_t>(size.class_count)));
  auto single_size = size;
  single_size.target_set_count = 1;
  single_size.feature_count = std::min(size.feature_count, output_count * max_screened_count);
  const double set_s = output_count * size.feature_count * (2 * product_s * size.training_count + 2 * element_s) +
                       estimate_ridge_cost(single_size, false).seconds;
  return {
      3 * element_s * size.get_feature_value_count() + size.target_set_count * set_s,
      sizeof(double) * (size.get_feature_value_count() + 2 * screening_batch_size * output_count * size.feature_count)};
}

const Readout screened_readout{
    .info = {"screened", "screened ridge",
             "ridge regression on the square roots of those spike counts that correlate most with the target in the "
             "training set"},
    .compute_features = compute_sqrt_spike_counts,
    .predict =
        [](const ActivityFeatures& features, const ReadoutTask& task) {
          return predict_screened(features.values, task, features.parameters.penalty);
        },
    .copy_used_parameters =
        [](const ReadoutParameters& source, ReadoutParameters& destination) {
          linear_readout.copy_used_parameters(source, destination);
        },
    .estimate_cost = [](const ReadoutSize& size, const ReadoutParameters&) { return estimate_screened_cost(size); }};

}  // namespace spikestudy
