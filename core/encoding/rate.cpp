// Rate encoding: the ON neuron integrates the positive part of the signal, and the OFF neuron the negative part. Each
// emits one spike per full scale accumulated.

#include <algorithm>

#include "method.hpp"

namespace spikestudy::encoding {
namespace {

/// Adds `amplitude`, clamped to [0, 1], to `total`. Returns 1 and subtracts 1 if `total` reaches 1, else returns 0.
int integrate_and_fire(double& total, double amplitude) {
  total += std::clamp(amplitude, 0.0, 1.0);
  const int spike = static_cast<int>(total >= 1);
  total -= spike;
  return spike;
}

void encode_rate(std::span<const double> values, double full_scale, const EncoderParameters&, SpikeTrain train) {
  double on_total = 0;
  double off_total = 0;
  for (std::size_t t = 0; t < values.size(); ++t) {
    const double amplitude = values[t] / full_scale;
    train[t] =
        static_cast<std::int8_t>(integrate_and_fire(on_total, amplitude) - integrate_and_fire(off_total, -amplitude));
  }
}

/// Distributes each spike's `full_scale` evenly over the time steps since the previous spike.
void decode_rate(SpikeTrain train, double full_scale, const EncoderParameters&, std::span<double> values) {
  std::size_t interval_begin = 0;
  for (std::size_t t = 0; t < values.size(); ++t) {
    if (train[t] == 0) continue;
    const auto interval = values.subspan(interval_begin, t + 1 - interval_begin);
    std::ranges::fill(interval, train[t] * full_scale / static_cast<double>(interval.size()));
    interval_begin = t + 1;
  }
  std::ranges::fill(values.subspan(interval_begin), 0);
}

}  // namespace

const Method rate{ScaleStatistic::amplitudes, encode_rate, decode_rate};

}  // namespace spikestudy::encoding
