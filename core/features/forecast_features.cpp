#include <algorithm>

#include "spikestudy/features/features.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t max_forecast_lag_count = 32;
constexpr std::size_t forecast_bin_count = 16;

}  // namespace

std::size_t count_forecast_features(std::size_t window_length) {
  return window_length <= max_forecast_lag_count ? window_length : max_forecast_lag_count + forecast_bin_count;
}

std::vector<double> compute_forecast_features(const Signal& window) {
  const auto lag_count = std::min(window.get_time_point_count(), max_forecast_lag_count);
  const auto bin_count = count_forecast_features(window.get_time_point_count()) - lag_count;
  const auto bin_means = bin_count > 0 ? compute_bin_means(window, bin_count) : std::vector<double>();
  std::vector<double> features;
  for (std::size_t c = 0; c < window.get_channel_count(); ++c) {
    std::ranges::copy(window.get_channel(c).last(lag_count), std::back_inserter(features));
    std::ranges::copy(std::span(bin_means).subspan(c * bin_count, bin_count), std::back_inserter(features));
  }
  return features;
}

}  // namespace spikestudy
