// Presents a standardized sample in several consecutive passes, each of which encodes one aspect of it. A neuron's
// spike count hardly depends on the direction of time, so it reveals which variable leads only if the variables are
// delayed relative to each other. docs/series.md defines the passes.

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "method.hpp"

namespace spikestudy::encoding {
namespace {

constexpr std::size_t magnitude_pass_count = 3;
// These are prime, so that two channels' delays differ by another residue in each pass.
constexpr std::size_t fast_delay_modulus = 17;
constexpr std::size_t slow_delay_modulus = 5;
constexpr std::size_t slow_delay_step = 6;
constexpr std::size_t distinct_pass_count = magnitude_pass_count + fast_delay_modulus + slow_delay_modulus - 1;
/// The fraction of the autocorrelation that is removed. Removing all of it would leave only the noise of a slow signal.
constexpr double prewhitening_fraction = 0.8;
constexpr double spike_threshold_sd = 0.55;

/// Returns a delay below `modulus`. For channels 0 and 1, the factors from 1 to `modulus` - 1 give each difference up
/// to half of `modulus`, in both directions.
std::size_t get_channel_delay(std::size_t channel_index, std::size_t factor, std::size_t modulus) {
  return ((channel_index % (modulus - 1) + 1) * factor + channel_index / (modulus - 1) * factor * factor) % modulus;
}

/// Rate-encodes `get_value(t)`. ON and OFF share one total, so the difference of their counts is proportional to the
/// mean.
template <class GetValue>
void encode_signed_rate(const GetValue& get_value, double full_scale, SpikeTrain train) {
  double total = 0;
  for (std::size_t t = 0; t < train.size(); ++t) {
    total += std::clamp(get_value(t) / full_scale, -1.0, 1.0);
    train[t] = apply_threshold(total, 0.5);
    total -= train[t];
  }
}

/// Returns a spike for each of `values` that is large compared with their root mean square.
std::vector<std::int8_t> encode_large_values(std::span<const double> values) {
  const double mean_square =
      std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / static_cast<double>(values.size());
  const double threshold = spike_threshold_sd * std::sqrt(mean_square);
  std::vector<std::int8_t> train(values.size());
  std::ranges::transform(values, train.begin(), [&](double value) { return apply_threshold(value, threshold); });
  return train;
}

/// Subtracts from each of `deviations` most of the part that the previous one predicts.
std::vector<double> prewhiten_deviations(std::span<const double> deviations) {
  const double energy = std::inner_product(deviations.begin(), deviations.end(), deviations.begin(), 0.0);
  const double lagged_energy = std::inner_product(deviations.begin() + 1, deviations.end(), deviations.begin(), 0.0);
  const double coefficient = energy > 0 ? prewhitening_fraction * lagged_energy / energy : 0;
  std::vector<double> innovations(deviations.size());
  for (std::size_t t = 1; t < deviations.size(); ++t) innovations[t] = deviations[t] - coefficient * deviations[t - 1];
  return innovations;
}

void copy_multiplex_parameters(const EncoderParameters& source, EncoderParameters& destination) {
  destination.full_scale_sd = source.full_scale_sd;
}

}  // namespace

void encode_passes(std::span<const double> values, std::size_t channel_index, double change_scale,
                   const EncoderParameters& parameters, SpikeTrain train) {
  const std::size_t length = values.size();
  const double mean = measure_channel(values).amplitudes.mean;
  std::vector<double> deviations(length);
  std::ranges::transform(values, deviations.begin(), [&](double value) { return value - mean; });
  const auto slow_train = encode_large_values(deviations);
  const auto fast_train = encode_large_values(prewhiten_deviations(deviations));
  const auto get_level = [&](std::size_t t) { return values[t]; };
  const auto get_change_size = [&](std::size_t t) {
    return t > 0 && change_scale > 0 ? std::abs(values[t] - values[t - 1]) / change_scale - 1 : 0;
  };
  const auto get_deviation_size = [&](std::size_t t) { return std::abs(deviations[t]); };
  for (std::size_t offset = 0; offset < train.size(); offset += length) {
    const auto pass = train.subspan(offset, length);
    const auto copy_delayed_train = [&](std::span<const std::int8_t> source, std::size_t delay) {
      std::ranges::rotate_copy(source, source.end() - static_cast<std::ptrdiff_t>(delay % length), pass.begin());
    };
    const std::size_t pass_index = offset / length % distinct_pass_count;
    if (pass_index == 0) {
      encode_signed_rate(get_level, parameters.full_scale_sd, pass);
    } else if (pass_index == 1) {
      encode_signed_rate(get_change_size, parameters.full_scale_sd, pass);
    } else if (pass_index == 2) {
      encode_signed_rate(get_deviation_size, parameters.full_scale_sd, pass);
    } else if (const std::size_t factor = pass_index - magnitude_pass_count; factor < fast_delay_modulus) {
      copy_delayed_train(fast_train, get_channel_delay(channel_index, factor, fast_delay_modulus));
    } else {
      copy_delayed_train(slow_train, slow_delay_step * get_channel_delay(channel_index, factor - fast_delay_modulus + 1,
                                                                         slow_delay_modulus));
    }
  }
}

const Method multiplex{ScaleStatistic::differences, nullptr, nullptr, copy_multiplex_parameters};

}  // namespace spikestudy::encoding
