#pragma once

// Conventional features of a sample, which need no spiking network.

#include "spikestudy/preprocessing/preprocessing.hpp"
#include "spikestudy/readout/readout_task.hpp"

namespace spikestudy {

/// A feature matrix in which each column belongs to one channel.
struct ChannelFeatures {
  FeatureMatrix values;                      ///< One row per sample, with the bands' columns concatenated.
  std::vector<std::size_t> channel_indices;  ///< For each column, the index of its channel in the SampleSet.

  /// Returns, in ascending order, the `channel_count` channels with the highest SNR in any of their columns. `labels`
  /// has one entry for each of `row_indices`.
  std::vector<std::size_t> select_best_channels(std::span<const std::size_t> row_indices,
                                                std::span<const double> labels, std::size_t channel_count) const;
  /// Returns the columns of `selected_channels`, which must be in ascending order.
  FeatureMatrix extract_channels(std::span<const std::size_t> selected_channels) const;
};

/// Returns the variance of `values`, with n - 1 in the denominator. For a filtered signal this is its band power.
double compute_signal_variance(std::span<const double> values);

/// Returns the mean of each channel in each of `bin_count` equal time bins, channel by channel.
std::vector<double> compute_bin_means(const Signal& sample, std::size_t bin_count);

/// Returns the features of an autoregressive model, channel by channel: the last 32 values of the window and, if it is
/// longer, its means in 16 time bins.
std::vector<double> compute_forecast_features(const Signal& window);

/// Returns the number of compute_forecast_features() per channel.
std::size_t count_forecast_features(std::size_t window_length);

/// Returns the baseline model's features of a sample that is filtered to `band`, channel by channel: the log band power
/// (EEG), the means in time bins (ERP), the mean (fMRI) or compute_series_features(). `has_post_stimulus_baseline` is
/// true if the baseline period that was subtracted from an ERP extends past the stimulus.
std::vector<double> compute_sample_features(const Signal& sample, const Preprocessing& preprocessing, const Band& band,
                                            bool has_post_stimulus_baseline);

}  // namespace spikestudy
