#include "channel_features.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace spikestudy {
namespace {

/// Returns a matrix with the row `compute_row(signal)` for each sample in `sample_indices`. Throws std::logic_error if
/// the rows differ in length.
template <class ComputeRow>
FeatureMatrix build_feature_matrix(const SampleSet& sample_set, std::span<const std::size_t> sample_indices,
                                   const ComputeRow& compute_row) {
  FeatureMatrix features;
  for (std::size_t row_index = 0; row_index < sample_indices.size(); ++row_index) {
    const auto values = compute_row(sample_set.get_signal(sample_indices[row_index]));
    if (row_index == 0) features = FeatureMatrix(sample_indices.size(), values.size());
    if (values.size() != features.column_count) throw std::logic_error("the samples have different feature counts");
    std::ranges::copy(values, features.get_row(row_index).begin());
  }
  return features;
}

FeatureMatrix compute_band_features(const SampleSet& sample_set, std::span<const std::size_t> sample_indices) {
  const auto& segment_options = sample_set.get_dataset().segment_options;
  if (segment_options.forecast_horizon > 0)
    return build_feature_matrix(sample_set, sample_indices, compute_forecast_features);
  const bool has_post_stimulus_baseline =
      segment_options.baseline_period.size() > 0 &&
      std::cmp_greater(segment_options.baseline_period.end, segment_options.onset_index);
  return build_feature_matrix(sample_set, sample_indices, [&](const Signal& signal) {
    return compute_sample_features(signal, sample_set.get_dataset().preprocessing, sample_set.get_band(),
                                   has_post_stimulus_baseline);
  });
}

}  // namespace

FeatureMatrix concatenate_columns(std::span<const FeatureMatrix> matrices) {
  std::size_t column_count = 0;
  for (const auto& matrix : matrices) column_count += matrix.column_count;
  FeatureMatrix values(matrices.front().row_count, column_count);
  for (std::size_t row_index = 0; row_index < values.row_count; ++row_index) {
    auto output = values.get_row(row_index).begin();
    for (const auto& matrix : matrices) output = std::ranges::copy(matrix.get_row(row_index), output).out;
  }
  return values;
}

ChannelFeatures compute_baseline_features(std::span<const SampleSet> sample_sets,
                                          std::span<const std::size_t> sample_indices) {
  std::vector<FeatureMatrix> band_matrices;
  std::vector<std::size_t> channel_indices;
  for (const auto& sample_set : sample_sets) {
    const auto column_count =
        band_matrices.emplace_back(compute_band_features(sample_set, sample_indices)).column_count;
    for (std::size_t column_index = 0; column_index < column_count; ++column_index) {
      channel_indices.push_back(column_index * sample_set.get_channel_indices().size() / column_count);
    }
  }
  return {concatenate_columns(band_matrices), std::move(channel_indices)};
}

ChannelFeatures compute_selection_features(const Fold& fold, std::span<const SampleSet> sample_sets,
                                           std::span<const std::size_t> sample_indices) {
  if (fold.selection_measure == SelectionMeasure::baseline_features)
    return compute_baseline_features(sample_sets, sample_indices);
  const auto compute_means = [](const Signal& signal) { return compute_bin_means(signal, 1); };
  ChannelFeatures means{build_feature_matrix(sample_sets.front(), sample_indices, compute_means),
                        std::vector<std::size_t>(sample_sets.front().get_channel_indices().size())};
  std::iota(means.channel_indices.begin(), means.channel_indices.end(), 0);
  return means;
}

}  // namespace spikestudy
