// Threshold-based representation: emits a spike where the difference between consecutive values exceeds the threshold.

#include "method.hpp"

namespace spikestudy::encoding {
namespace {

void encode_tbr(std::span<const double> values, double threshold, const EncoderParameters&, SpikeTrain train) {
  train[0] = 0;
  for (std::size_t t = 1; t < values.size(); ++t) train[t] = apply_threshold(values[t] - values[t - 1], threshold);
}

}  // namespace

void decode_cumulative_sum(SpikeTrain train, double threshold, const EncoderParameters&, std::span<double> values) {
  for (std::size_t t = 1; t < values.size(); ++t) values[t] = values[t - 1] + train[t] * threshold;
}

const Method tbr{ScaleStatistic::differences, encode_tbr, decode_cumulative_sum};

}  // namespace spikestudy::encoding
