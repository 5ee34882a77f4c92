#include <algorithm>
#include <cmath>

#include "spikestudy/workers/coupling_jobs.hpp"

namespace spikestudy {
namespace {

/// Above this range, the differences between time points, which the encoder uses, are mostly muscle and amplifier
/// noise.
constexpr Band broadband_coupling_range{1, 30};
/// Time steps per period of the band's centre. With fewer, the neurons' latency hides the lag between channels. With
/// more, the STDP window covers too little of a period.
constexpr double steps_per_period = 20;
constexpr double step_rate_tolerance = 0.05;
constexpr double min_welch_duration_s = 1;
constexpr double min_welch_bin_count = 2;
constexpr double min_welch_length = 16;

/// Returns the part of `broadband_coupling_range` that the preprocessing passes. If there is none, returns the passband
/// of the preprocessing, which is broadband if that has no filter.
Band select_broadband_filter(const Preprocessing& preprocessing) {
  const auto& passband = preprocessing.filter;
  const double max_hz = preprocessing.get_max_frequency_hz();
  const Band overlap{
      std::max(passband.low_hz, broadband_coupling_range.low_hz),
      std::min({passband.is_broadband() ? max_hz : passband.high_hz, max_hz, broadband_coupling_range.high_hz})};
  const bool is_eeg = preprocessing.kind == DataKind::eeg || preprocessing.kind == DataKind::erp;
  return is_eeg && overlap.low_hz < overlap.high_hz ? overlap : passband;
}

/// Returns the fraction with the smallest denominator that is within `step_rate_tolerance` of `ratio`, which must be
/// positive.
ResampleFactor approximate_ratio(double ratio) {
  for (auto down = static_cast<std::size_t>(std::max(1.0, (1 - step_rate_tolerance) / ratio));; ++down) {
    const double exact_up = ratio * static_cast<double>(down);
    const double up = std::round(exact_up);
    if (std::abs(up - exact_up) <= step_rate_tolerance * exact_up) return {static_cast<std::size_t>(up), down};
  }
}

}  // namespace

CouplingScales::CouplingScales(const Preprocessing& preprocessing, const Band& band)
    : filter(band.is_broadband() ? select_broadband_filter(preprocessing) : band),
      range(filter.is_broadband() ? Band{0, preprocessing.get_max_frequency_hz()} : filter) {
  const double rate_hz = preprocessing.rate_hz;
  resample_factor = approximate_ratio(steps_per_period * (range.low_hz + range.high_hz) / 2 / rate_hz);
  step_rate_hz = rate_hz * static_cast<double>(resample_factor.up) / static_cast<double>(resample_factor.down);
  const double welch_duration_s = std::max(min_welch_duration_s, min_welch_bin_count / (range.high_hz - range.low_hz));
  welch_length = static_cast<std::size_t>(std::max(std::round(welch_duration_s * rate_hz), min_welch_length));
}

}  // namespace spikestudy
