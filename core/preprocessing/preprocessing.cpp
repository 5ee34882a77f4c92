#include "spikestudy/preprocessing/preprocessing.hpp"

#include <algorithm>
#include <numeric>

#include "spikestudy/signal/filter.hpp"
#include "spikestudy/signal/measures.hpp"

namespace spikestudy {

const OrderedMap<Band>& get_standard_bands() {
  static const OrderedMap<Band> bands{{"delta", {0.4, 4}}, {"theta", {4, 8}}, {"alpha", {8, 12}}, {"beta", {12, 28}}};
  return bands;
}

void rereference_signal(Signal& signal, std::size_t channel_count, IndexRange reference) {
  if (reference.size() == 0) return;
  std::vector<double> sum(signal.get_time_point_count());
  for (std::size_t c = reference.begin; c < reference.end; ++c) {
    std::ranges::transform(sum, signal.get_channel(c), sum.begin(), std::plus());
  }
  for (std::size_t c = 0; c < channel_count; ++c) {
    const auto values = signal.get_channel(c);
    for (std::size_t t = 0; t < values.size(); ++t) values[t] -= sum[t] / static_cast<double>(reference.size());
  }
}

void preprocess_channel(std::span<double> values, const Preprocessing& preprocessing) {
  if (preprocessing.kind == DataKind::fmri) {
    remove_linear_trend(values);
    standardize_values(values);
  } else if (preprocessing.kind == DataKind::eeg) {
    const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
    for (double& value : values) value -= mean;
  }
  if (preprocessing.bandwidth_hz)
    apply_mirrored_band_pass(values, preprocessing.rate_hz, 0, *preprocessing.bandwidth_hz);
  if (preprocessing.filter.is_broadband()) return;
  const double low_hz = preprocessing.should_apply_high_pass(values.size()) ? preprocessing.filter.low_hz : 0;
  apply_butterworth_filter(values, preprocessing.rate_hz, low_hz, preprocessing.filter.high_hz);
}

void apply_band_filter(std::span<double> values, const Preprocessing& preprocessing, const Band& band) {
  const auto fft_filter = preprocessing.mirrors_segments ? apply_mirrored_band_pass : apply_fft_band_pass;
  const auto filter = preprocessing.band_filter == BandFilter::fft ? fft_filter : apply_butterworth_filter;
  filter(values, preprocessing.rate_hz, band.low_hz, band.high_hz);
}

}  // namespace spikestudy
