#pragma once

// Correlations in integer arithmetic, whose results do not depend on the order of summation or on the CPU.

#include <cstdint>
#include <span>
#include <vector>

#include "spikestudy/readout/readout_task.hpp"

namespace spikestudy {

/// Vectors of equal length, each centred, scaled to a fixed norm and rounded to 16 bits. A constant vector becomes 0.
class QuantizedVectors {
 public:
  QuantizedVectors(std::size_t vector_count, std::size_t length);

  /// Throws std::invalid_argument if one of `values` is not finite.
  void set_vector(std::size_t index, std::span<const double> values);
  std::size_t get_vector_count() const { return vector_count_; }

  /// Returns Pearson's correlation of vector `index` with vector `other_index` of `other`, which has the same length.
  float correlate(std::size_t index, const QuantizedVectors& other, std::size_t other_index) const;

 private:
  std::size_t vector_count_;
  std::size_t padded_length_;
  std::vector<std::int16_t> values_;
};

/// The correlations between channels. Feature f of one channel, such as a band's power, is only compared with feature f
/// of another channel.
class ChannelCorrelations {
 public:
  /// All correlations are precomputed if there are at most this many. Otherwise they are computed on demand.
  static constexpr std::size_t max_stored_count = std::size_t{1} << 21;

  /// See SwarmSelector's constructor.
  ChannelCorrelations(const FeatureMatrix& features, std::span<const std::size_t> channel_indices);

  std::size_t get_sample_count() const { return sample_count_; }
  std::size_t get_channel_count() const { return channel_count_; }
  std::size_t get_features_per_channel() const { return features_per_channel_; }

  float get_correlation(std::size_t first_channel, std::size_t second_channel, std::size_t feature_index) const;

  /// Returns the correlation of every feature with every vector of `targets`, indexed by channel, feature and target.
  std::vector<float> correlate_targets(const QuantizedVectors& targets) const;

 private:
  std::size_t sample_count_;
  std::size_t channel_count_;
  std::size_t features_per_channel_;
  QuantizedVectors features_;               ///< Indexed by channel and feature.
  std::vector<float> stored_correlations_;  ///< Indexed by first channel, second channel and feature.
};

}  // namespace spikestudy
