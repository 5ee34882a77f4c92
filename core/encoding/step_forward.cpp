// Step-forward encoding (Petro, Kasabov and Kiss 2020): emits a spike where the signal differs from a baseline by more
// than the threshold. Each spike moves the baseline by one threshold towards the signal.

#include "method.hpp"

namespace spikestudy::encoding {
namespace {

void encode_step_forward(std::span<const double> values, double threshold, const EncoderParameters&, SpikeTrain train) {
  double baseline = values[0];
  for (std::size_t t = 0; t < values.size(); ++t) {
    train[t] = apply_threshold(values[t] - baseline, threshold);
    baseline += train[t] * threshold;
  }
}

}  // namespace

const Method step_forward{ScaleStatistic::differences, encode_step_forward, decode_cumulative_sum};

}  // namespace spikestudy::encoding
