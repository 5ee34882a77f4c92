#include "amplitude.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "data/continuous_blocks.hpp"
#include "spikestudy/signal/measures.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t max_amplitude_windows = 15;
constexpr double amplitude_window_s = 0.5;
constexpr std::size_t min_window_points = 8;
constexpr std::size_t max_window_points = 1024;

/// Returns windows that are spread evenly over the usable time points.
std::vector<IndexRange> choose_amplitude_windows(const RecordingLayout& layout, const RecordingChannel& channel,
                                                 const DataParameters& data) {
  const auto window_length =
      std::clamp(static_cast<std::size_t>(amplitude_window_s * channel.rate_hz), min_window_points, max_window_points);
  std::vector<IndexRange> candidates;
  for (const auto block : remove_bad_spans(split_at_breaks(layout, channel, data), layout, channel)) {
    for (auto begin = block.begin; begin + min_window_points <= block.end; begin += window_length) {
      candidates.push_back({begin, std::min(begin + window_length, block.end)});
    }
  }
  std::vector<IndexRange> windows(std::min(candidates.size(), max_amplitude_windows));
  for (std::size_t i = 0; i < windows.size(); ++i) {
    windows[i] = candidates[(2 * i + 1) * candidates.size() / (2 * windows.size())];
  }
  return windows;
}

double compute_detrended_rms(std::span<double> values) {
  remove_linear_trend(values);
  return std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) /
                   static_cast<double>(values.size()));
}

void fill_amplitude_cache(const Recording& recording, std::span<const std::size_t> channel_indices,
                          const DataParameters& data) {
  RecordingReader reader(recording.file, recording.options);
  std::vector<std::vector<double>> rms_values(channel_indices.size());
  for (const auto window :
       choose_amplitude_windows(recording.layout, recording.layout.channels[channel_indices.front()], data)) {
    Signal signal;
    // Non-finite values are reported as channel faults.
    DiagnosticList().catch_errors("", [&] { signal = reader.read(channel_indices, window.begin, window.size()); });
    for (std::size_t i = 0; i < signal.get_channel_count(); ++i) {
      const auto values = signal.get_channel(i);
      if (std::ranges::adjacent_find(values, std::not_equal_to()) == values.end()) continue;
      rms_values[i].push_back(compute_detrended_rms(values));
    }
  }
  for (std::size_t i = 0; i < channel_indices.size(); ++i) {
    auto& values = rms_values[i];
    std::ranges::sort(values);
    recording.amplitude_cache[channel_indices[i]] = values.empty() ? 0 : values[(values.size() - 1) / 2];
  }
}

}  // namespace

std::vector<double> estimate_amplitudes(const Recording& recording, std::span<const std::size_t> channel_indices,
                                        const DataParameters& data) {
  const auto& cache = recording.amplitude_cache;
  if (!std::ranges::all_of(channel_indices, [&](std::size_t channel_index) { return cache.contains(channel_index); })) {
    fill_amplitude_cache(recording, channel_indices, data);
  }
  std::vector<double> amplitudes(channel_indices.size());
  std::ranges::transform(channel_indices, amplitudes.begin(),
                         [&](std::size_t channel_index) { return cache.at(channel_index); });
  return amplitudes;
}

}  // namespace spikestudy
