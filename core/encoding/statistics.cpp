#include <array>
#include <cmath>
#include <stdexcept>

#include "method.hpp"
#include "spikestudy/common/progress.hpp"
#include "spikestudy/encoding/encoder.hpp"

namespace spikestudy {
namespace {

/// Sums `get_term(i)` for i below `count` in four interleaved accumulators, to shorten the dependency chain of the
/// additions.
template <class GetTerm>
double sum_terms(std::size_t count, const GetTerm& get_term) {
  std::array<double, 4> partial_sums{};
  std::size_t i = 0;
  for (; i + partial_sums.size() <= count; i += partial_sums.size()) {
    for (std::size_t k = 0; k < partial_sums.size(); ++k) partial_sums[k] += get_term(i + k);
  }
  for (; i < count; ++i) partial_sums[0] += get_term(i);
  return (partial_sums[0] + partial_sums[1]) + (partial_sums[2] + partial_sums[3]);
}

/// Values are summed relative to the first one, so that constant values have a variance of exactly 0.
template <class GetValue>
Moments compute_moments(std::size_t count, const GetValue& get_value) {
  if (count == 0) return {};
  const double first_value = get_value(0);
  const double mean = first_value + sum_terms(count, [&](std::size_t i) { return get_value(i) - first_value; }) /
                                        static_cast<double>(count);
  const double sum_squared_deviations =
      sum_terms(count, [&](std::size_t i) { return (get_value(i) - mean) * (get_value(i) - mean); });
  return {static_cast<std::int64_t>(count), mean, sum_squared_deviations};
}

}  // namespace

// The pairwise update of Chan, Golub and LeVeque.
void Moments::merge(const Moments& other) {
  if (other.count == 0) return;
  const double other_fraction = static_cast<double>(other.count) / static_cast<double>(count + other.count);
  const double difference = other.mean - mean;
  sum_squared_deviations +=
      other.sum_squared_deviations + difference * difference * static_cast<double>(count) * other_fraction;
  mean += difference * other_fraction;
  count += other.count;
}

double Moments::compute_sd() const {
  return count < 2 ? 0 : std::sqrt(sum_squared_deviations / static_cast<double>(count - 1));
}

void ChannelStatistics::merge(const ChannelStatistics& other) {
  amplitudes.merge(other.amplitudes);
  differences.merge(other.differences);
}

ChannelStatistics measure_channel(std::span<const double> values) {
  if (values.empty()) return {};
  return {compute_moments(values.size(), [&](std::size_t i) { return values[i]; }),
          compute_moments(values.size() - 1, [&](std::size_t i) { return std::abs(values[i + 1] - values[i]); })};
}

std::vector<ChannelStatistics> measure_channels(const Signal& sample) {
  std::vector<ChannelStatistics> statistics(sample.get_channel_count());
  for (std::size_t c = 0; c < sample.get_channel_count(); ++c) statistics[c] = measure_channel(sample.get_channel(c));
  report_progress();
  return statistics;
}

void merge_channel_statistics(std::vector<ChannelStatistics>& total, std::span<const ChannelStatistics> increment) {
  if (total.empty()) total.resize(increment.size());
  if (total.size() != increment.size())
    throw std::invalid_argument("cannot merge statistics with different numbers of channels");
  for (std::size_t c = 0; c < increment.size(); ++c) total[c].merge(increment[c]);
}

double compute_scale(const ChannelStatistics& statistics, const EncoderParameters& parameters) {
  if (parameters.threshold) return *parameters.threshold;
  if (encoding::get_method(parameters.method).scale_statistic == encoding::ScaleStatistic::amplitudes) {
    return parameters.full_scale_sd * statistics.amplitudes.compute_sd();
  }
  return statistics.differences.mean + parameters.alpha * statistics.differences.compute_sd();
}

std::vector<double> compute_scales(std::span<const ChannelStatistics> statistics, const EncoderParameters& parameters) {
  std::vector<double> scales(statistics.size());
  for (std::size_t c = 0; c < statistics.size(); ++c) scales[c] = compute_scale(statistics[c], parameters);
  return scales;
}

}  // namespace spikestudy
