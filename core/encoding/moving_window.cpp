// Moving-window encoding (Petro, Kasabov and Kiss 2020): emits a spike where the signal differs from its moving average
// by more than the threshold.

#include <algorithm>

#include "method.hpp"

namespace spikestudy::encoding {
namespace {

/// Calls `visit(t, baseline)` for each t from 1, where `baseline` is the mean of up to `window_length` values before t.
/// `visit` may write `values[t]`.
template <class Visit>
void for_each_baseline(std::span<const double> values, std::size_t window_length, const Visit& visit) {
  double sum = 0;
  for (std::size_t t = 1; t < values.size(); ++t) {
    sum += values[t - 1] - (t > window_length ? values[t - 1 - window_length] : 0);
    visit(t, sum / static_cast<double>(std::min(t, window_length)));
  }
}

void encode_moving_window(std::span<const double> values, double threshold, const EncoderParameters& parameters,
                          SpikeTrain train) {
  train[0] = 0;
  for_each_baseline(values, parameters.window_steps, [&](std::size_t t, double baseline) {
    train[t] = apply_threshold(values[t] - baseline, threshold);
  });
}

void decode_moving_window(SpikeTrain train, double threshold, const EncoderParameters& parameters,
                          std::span<double> values) {
  for_each_baseline(values, parameters.window_steps,
                    [&](std::size_t t, double baseline) { values[t] = baseline + train[t] * threshold; });
}

void copy_moving_window_parameters(const EncoderParameters& source, EncoderParameters& destination) {
  destination.window_steps = source.window_steps;
}

}  // namespace

const Method moving_window{ScaleStatistic::differences, encode_moving_window, decode_moving_window,
                           copy_moving_window_parameters};

}  // namespace spikestudy::encoding
