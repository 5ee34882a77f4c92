// Ben's Spiker Algorithm (Schrauwen and Van Campenhout 2003): emits a spike wherever subtracting a FIR filter from the
// residual signal reduces its absolute error enough. OFF spikes represent the negated filter, so the signal needs no
// offset.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "method.hpp"

namespace spikestudy::encoding {
namespace {

/// Returns a Hann window without its zero endpoints. It sums to `full_scale`, so a spike in every step decodes to
/// `full_scale`.
std::vector<double> make_bsa_filter(std::size_t tap_count, double full_scale) {
  const auto period = static_cast<double>(tap_count + 1);
  std::vector<double> filter(tap_count);
  for (std::size_t k = 0; k < tap_count; ++k) {
    filter[k] = full_scale * (1 - std::cos(2 * std::numbers::pi * static_cast<double>(k + 1) / period)) / period;
  }
  return filter;
}

/// Adds `sign` * `filter` to the start of `values`, truncated to the length of `values`.
void add_filter(std::span<double> values, std::span<const double> filter, int sign) {
  if (sign == 0) return;
  for (std::size_t k = 0; k < std::min(filter.size(), values.size()); ++k) values[k] += sign * filter[k];
}

std::int8_t select_spike(std::span<const double> residual, std::span<const double> filter, double threshold) {
  double area = 0;
  double error = 0;
  double error_after_on = 0;
  double error_after_off = 0;
  for (std::size_t k = 0; k < std::min(filter.size(), residual.size()); ++k) {
    area += filter[k];
    error += std::abs(residual[k]);
    error_after_on += std::abs(residual[k] - filter[k]);
    error_after_off += std::abs(residual[k] + filter[k]);
  }
  const double max_error = error - threshold * area;
  return static_cast<std::int8_t>(static_cast<int>(error_after_on <= max_error) -
                                  static_cast<int>(error_after_off <= max_error));
}

void encode_bsa(std::span<const double> values, double full_scale, const EncoderParameters& parameters,
                SpikeTrain train) {
  const auto filter = make_bsa_filter(parameters.filter_steps, full_scale);
  std::vector<double> residual(values.begin(), values.end());
  for (std::size_t t = 0; t < values.size(); ++t) {
    const auto remaining_residual = std::span(residual).subspan(t);
    train[t] = select_spike(remaining_residual, filter, parameters.filter_threshold);
    add_filter(remaining_residual, filter, -train[t]);
  }
}

void decode_bsa(SpikeTrain train, double full_scale, const EncoderParameters& parameters, std::span<double> values) {
  const auto filter = make_bsa_filter(parameters.filter_steps, full_scale);
  std::ranges::fill(values, 0);
  for (std::size_t t = 0; t < values.size(); ++t) add_filter(values.subspan(t), filter, train[t]);
}

void copy_bsa_parameters(const EncoderParameters& source, EncoderParameters& destination) {
  destination.filter_steps = source.filter_steps;
  destination.filter_threshold = source.filter_threshold;
}

}  // namespace

const Method bsa{ScaleStatistic::amplitudes, encode_bsa, decode_bsa, copy_bsa_parameters};

}  // namespace spikestudy::encoding
