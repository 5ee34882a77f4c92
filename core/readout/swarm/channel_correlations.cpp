#include "channel_correlations.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

/// By the Cauchy-Schwarz inequality, every partial sum of a dot product of two such vectors fits in 32 bits.
constexpr double quantized_norm = 30000;
/// Vectors are padded with zeros to a multiple of this length, so that vectorised loops have no scalar remainder.
constexpr std::size_t quantized_block_length = 8;

}  // namespace

QuantizedVectors::QuantizedVectors(std::size_t vector_count, std::size_t length)
    : vector_count_(vector_count),
      padded_length_((length + quantized_block_length - 1) / quantized_block_length * quantized_block_length),
      values_(vector_count * padded_length_) {}

void QuantizedVectors::set_vector(std::size_t index, std::span<const double> values) {
  const auto length = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / length;
  double squared_norm = 0;
  for (const double value : values) squared_norm += (value - mean) * (value - mean);
  if (!std::isfinite(squared_norm)) throw std::invalid_argument("swarm selection: features and targets must be finite");
  const bool is_constant = squared_norm <= 1e-22 * length * mean * mean;
  const double scale = is_constant ? 0 : quantized_norm / std::sqrt(squared_norm);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double value = (values[i] - mean) * scale;
    values_[index * padded_length_ + i] = static_cast<std::int16_t>(value + std::copysign(0.5, value));
  }
}

float QuantizedVectors::correlate(std::size_t index, const QuantizedVectors& other, std::size_t other_index) const {
  const auto first = std::span(values_).subspan(index * padded_length_, padded_length_);
  const auto second = std::span(other.values_).subspan(other_index * padded_length_, padded_length_);
  std::int32_t sum = 0;
  for (std::size_t i = 0; i < first.size(); ++i) sum += first[i] * second[i];
  return static_cast<float>(sum * (1 / (quantized_norm * quantized_norm)));
}

ChannelCorrelations::ChannelCorrelations(const FeatureMatrix& features, std::span<const std::size_t> channel_indices)
    : sample_count_(features.row_count),
      channel_count_(channel_indices.empty() ? 1 : std::ranges::max(channel_indices) + 1),
      features_per_channel_(channel_indices.size() / channel_count_),
      features_(features.column_count, features.row_count) {
  if (features.values.empty() || channel_indices.size() != features.column_count)
    throw std::invalid_argument("swarm selection: features must not be empty, and need one channel index per column");
  std::vector<std::size_t> feature_counts(channel_count_);
  std::vector<double> column_values(sample_count_);
  for (std::size_t column = 0; column < features.column_count; ++column) {
    const auto feature_index = feature_counts[channel_indices[column]]++;
    if (feature_index == features_per_channel_)
      throw std::invalid_argument("swarm selection: every channel must have the same number of columns");
    for (std::size_t row = 0; row < sample_count_; ++row) column_values[row] = features.get_row(row)[column];
    features_.set_vector(channel_indices[column] * features_per_channel_ + feature_index, column_values);
    report_progress();
  }
  if (channel_count_ * features.column_count > max_stored_count) return;
  std::vector<float> correlations(channel_count_ * features.column_count);
  for (std::size_t first = 0; first < channel_count_; ++first) {
    for (std::size_t second = 0; second <= first; ++second) {
      for (std::size_t feature = 0; feature < features_per_channel_; ++feature) {
        correlations[(first * channel_count_ + second) * features_per_channel_ + feature] =
            correlations[(second * channel_count_ + first) * features_per_channel_ + feature] =
                get_correlation(first, second, feature);
      }
    }
    report_progress();
  }
  stored_correlations_ = std::move(correlations);
}

float ChannelCorrelations::get_correlation(std::size_t first_channel, std::size_t second_channel,
                                           std::size_t feature_index) const {
  if (!stored_correlations_.empty())
    return stored_correlations_[(first_channel * channel_count_ + second_channel) * features_per_channel_ +
                                feature_index];
  return features_.correlate(first_channel * features_per_channel_ + feature_index, features_,
                             second_channel * features_per_channel_ + feature_index);
}

std::vector<float> ChannelCorrelations::correlate_targets(const QuantizedVectors& targets) const {
  std::vector<float> correlations;
  correlations.reserve(features_.get_vector_count() * targets.get_vector_count());
  for (std::size_t index = 0; index < features_.get_vector_count(); ++index) {
    for (std::size_t target_index = 0; target_index < targets.get_vector_count(); ++target_index)
      correlations.push_back(features_.correlate(index, targets, target_index));
  }
  return correlations;
}

}  // namespace spikestudy
