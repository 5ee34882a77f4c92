#pragma once

#include "spikestudy/encoding/encoder.hpp"

namespace spikestudy {

/// The mean and standard deviation of each channel over a set of samples.
struct Standardization {
  std::vector<double> means;
  std::vector<double> sds;

  /// Returns `value` in standard deviations from the mean of channel `channel_index`, or 0 if that SD is 0.
  double standardize_value(double value, std::size_t channel_index) const {
    return sds[channel_index] > 0 ? (value - means[channel_index]) / sds[channel_index] : 0;
  }
  /// Standardizes `sample`, whose first channel is `first_channel_index`. Does nothing if `means` is empty.
  void standardize_signal(Signal& sample, std::size_t first_channel_index = 0) const;

  Fields fields() { return {{"means", means}, {"sds", sds}}; }
};

Standardization fit_standardization(std::span<const ChannelStatistics> statistics);

}  // namespace spikestudy
