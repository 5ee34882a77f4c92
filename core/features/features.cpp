#include "spikestudy/features/features.hpp"

#include <algorithm>
#include <cmath>

#include "spikestudy/encoding/encoder.hpp"
#include "spikestudy/features/series_features.hpp"
#include "spikestudy/readout/feature_selection.hpp"
#include "spikestudy/signal/measures.hpp"
#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {
namespace {

constexpr double erp_bin_s = 0.0625;
constexpr double min_power = 1e-30;  // Keeps the logarithm of a flat window finite.

/// A baseline period inside the response is short, and its noise enters every bin. Subtracting the mean of a channel's
/// bins removes that noise without loss of information, because the bins still include the baseline period.
void center_channel_bins(std::span<double> means, std::size_t bin_count) {
  for (std::size_t offset = 0; offset < means.size(); offset += bin_count) {
    const auto bins = means.subspan(offset, bin_count);
    const double mean = compute_mean(bins);
    for (double& value : bins) value -= mean;
  }
}

/// Returns the standard bands clipped to the signal's maximum frequency or, if all are above it, the signal's whole
/// frequency range.
std::vector<Band> get_feature_bands(const Preprocessing& preprocessing) {
  const double max_hz = preprocessing.get_max_frequency_hz();
  std::vector<Band> bands;
  for (const auto& [name, band] : get_standard_bands()) {
    if (band.low_hz < max_hz) bands.push_back({band.low_hz, std::min(band.high_hz, max_hz)});
  }
  if (bands.empty()) bands.push_back({0, max_hz});
  return bands;
}

/// Returns each channel's log power in `band` or, for a broadband signal, in each standard band.
std::vector<double> compute_log_powers(const Signal& sample, const Preprocessing& preprocessing, const Band& band) {
  const auto feature_bands = get_feature_bands(preprocessing);
  std::vector<double> powers;
  for (std::size_t c = 0; c < sample.get_channel_count(); ++c) {
    if (!band.is_broadband()) {
      powers.push_back(compute_signal_variance(sample.get_channel(c)));
      continue;
    }
    for (const auto& [low_hz, high_hz] : feature_bands) {
      powers.push_back(compute_band_power(sample.get_channel(c), preprocessing.rate_hz, low_hz, high_hz));
    }
  }
  for (double& power : powers) power = std::log(std::max(power, min_power));
  return powers;
}

}  // namespace

double compute_signal_variance(std::span<const double> values) {
  return std::pow(measure_channel(values).amplitudes.compute_sd(), 2);
}

std::vector<double> compute_bin_means(const Signal& sample, std::size_t bin_count) {
  std::vector<double> means;
  means.reserve(sample.get_channel_count() * bin_count);
  for (std::size_t c = 0; c < sample.get_channel_count(); ++c) {
    for (std::size_t bin = 0; bin < bin_count; ++bin) {
      const auto begin = bin * sample.get_time_point_count() / bin_count;
      means.push_back(compute_mean(
          sample.get_channel(c).subspan(begin, (bin + 1) * sample.get_time_point_count() / bin_count - begin)));
    }
  }
  return means;
}

std::vector<double> compute_sample_features(const Signal& sample, const Preprocessing& preprocessing, const Band& band,
                                            bool has_post_stimulus_baseline) {
  if (preprocessing.kind == DataKind::eeg) return compute_log_powers(sample, preprocessing, band);
  if (preprocessing.kind == DataKind::series) return compute_series_features(sample);
  if (preprocessing.kind == DataKind::fmri) return compute_bin_means(sample, 1);
  const double duration_s = static_cast<double>(sample.get_time_point_count()) / preprocessing.rate_hz;
  const auto bin_count = std::clamp<std::size_t>(std::lround(duration_s / erp_bin_s), 1, sample.get_time_point_count());
  auto means = compute_bin_means(sample, bin_count);
  if (has_post_stimulus_baseline && bin_count > 1) center_channel_bins(means, bin_count);
  return means;
}

std::vector<std::size_t> ChannelFeatures::select_best_channels(std::span<const std::size_t> row_indices,
                                                               std::span<const double> labels,
                                                               std::size_t channel_count) const {
  const auto column_scores = compute_snr_scores(values, row_indices, labels);
  std::vector<double> scores(channel_indices.back() + 1);
  for (std::size_t column = 0; column < channel_indices.size(); ++column) {
    scores[channel_indices[column]] = std::max(scores[channel_indices[column]], column_scores[column]);
  }
  return select_best_features(scores, channel_count);
}

FeatureMatrix ChannelFeatures::extract_channels(std::span<const std::size_t> selected_channels) const {
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < channel_indices.size(); ++column) {
    if (std::ranges::binary_search(selected_channels, channel_indices[column])) columns.push_back(column);
  }
  FeatureMatrix selected_features(values.row_count, columns.size());
  for (std::size_t row = 0; row < values.row_count; ++row) {
    std::ranges::transform(columns, selected_features.get_row(row).begin(),
                           [&](std::size_t column) { return values.get_row(row)[column]; });
  }
  return selected_features;
}

}  // namespace spikestudy
