#include "spikestudy/features/series_features.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "spikestudy/common/progress.hpp"
#include "spikestudy/encoding/standardization.hpp"

namespace spikestudy {
namespace {

constexpr std::array<std::size_t, 3> autocorrelation_lags{1, 2, 4};
/// Each range of lags gives one feature.
constexpr std::array<std::pair<std::size_t, std::size_t>, 5> cross_correlation_lags{
    {{0, 0}, {1, 1}, {2, 2}, {3, 4}, {5, 8}}};
/// Keeps the run time linear in the number of variables.
constexpr std::size_t max_partner_count = 64;

/// Returns the correlation of `leading` with `following`, `lag` time points later. Both are standardized.
double compute_lagged_correlation(std::span<const double> leading, std::span<const double> following, std::size_t lag) {
  if (lag + 1 >= leading.size()) return 0;
  const auto values = following.subspan(lag);
  return std::transform_reduce(values.begin(), values.end(), leading.begin(), 0.0) /
         static_cast<double>(leading.size() - 1);
}

/// Returns the correlation of the greatest magnitude between variable `index` and earlier values of another variable.
double find_strongest_correlation(const Signal& standardized_sample, std::size_t index, std::size_t min_lag,
                                  std::size_t max_lag) {
  const std::size_t variable_count = standardized_sample.get_channel_count();
  const std::size_t partner_count = std::min(variable_count, max_partner_count);
  const std::size_t first_index = std::min(index - std::min(index, partner_count / 2), variable_count - partner_count);
  double strongest_correlation = 0;
  for (std::size_t partner = first_index; partner < first_index + partner_count; ++partner) {
    for (std::size_t lag = min_lag; lag <= max_lag && partner != index; ++lag) {
      const double correlation = compute_lagged_correlation(standardized_sample.get_channel(partner),
                                                            standardized_sample.get_channel(index), lag);
      if (std::abs(correlation) > std::abs(strongest_correlation)) strongest_correlation = correlation;
    }
  }
  return strongest_correlation;
}

}  // namespace

const std::size_t series_feature_count = 3 + autocorrelation_lags.size() + cross_correlation_lags.size();

std::size_t count_series_products(std::size_t variable_count) {
  return variable_count * std::min(variable_count, max_partner_count) * (cross_correlation_lags.back().second + 1);
}

std::vector<double> compute_series_features(const Signal& sample) {
  const auto statistics = measure_channels(sample);
  auto standardized_sample = sample;
  fit_standardization(statistics).standardize_signal(standardized_sample);
  std::vector<double> features;
  for (std::size_t c = 0; c < sample.get_channel_count(); ++c) {
    features.push_back(statistics[c].amplitudes.mean);
    // Unlike a logarithm, the square root is finite for a constant variable.
    features.push_back(std::sqrt(statistics[c].amplitudes.compute_sd()));
    features.push_back(std::sqrt(statistics[c].differences.mean));
    const auto values = standardized_sample.get_channel(c);
    for (const auto lag : autocorrelation_lags) features.push_back(compute_lagged_correlation(values, values, lag));
    for (const auto& [min_lag, max_lag] : cross_correlation_lags)
      features.push_back(find_strongest_correlation(standardized_sample, c, min_lag, max_lag));
    report_progress();
  }
  return features;
}

}  // namespace spikestudy
