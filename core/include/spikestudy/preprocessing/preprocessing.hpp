#pragma once

// The preprocessing of continuous signals, and its parameters.

#include <optional>
#include <span>

#include "spikestudy/common/index_range.hpp"
#include "spikestudy/signal/signal.hpp"

namespace spikestudy {

enum class DataKind { eeg, erp, fmri, series };
inline Choices choices(DataKind) { return {"eeg", "erp", "fmri", "series"}; }

enum class BandFilter { fft, butterworth };
inline Choices choices(BandFilter) { return {"fft", "butterworth"}; }

/// A frequency band. The default value means broadband, that is, no filter.
struct Band {
  double low_hz = 0;
  double high_hz = 0;

  bool is_broadband() const { return high_hz == 0; }
  Fields fields() { return {{"low_hz", low_hz}, {"high_hz", high_hz}}; }
};

/// Returns the delta, theta, alpha and beta bands by name.
const OrderedMap<Band>& get_standard_bands();

/// The processing that is applied to a whole recording before it is split into bands.
struct Preprocessing {
  DataKind kind = DataKind::eeg;
  double rate_hz = 0;
  bool uses_average_reference = false;
  Band filter;
  BandFilter band_filter = BandFilter::fft;
  /// The cutoff of a low-pass filter that gives recordings with different sampling rates the same bandwidth.
  std::optional<double> bandwidth_hz;
  /// Whether the FFT band filter mirrors each continuous segment. Bad spans split a recording into many segments, and
  /// noisier conditions have more of them.
  bool mirrors_segments = false;

  /// Returns the highest frequency that the preprocessed signal can contain.
  double get_max_frequency_hz() const { return bandwidth_hz.value_or(rate_hz / 2); }
  /// Returns whether a segment of `time_point_count` time points spans at least one period of the high-pass cutoff. In
  /// a shorter segment, such as a single trial, the filter would only introduce a trend.
  bool should_apply_high_pass(std::size_t time_point_count) const {
    return filter.low_hz * static_cast<double>(time_point_count) / rate_hz >= 1;
  }

  Fields fields() {
    return {{"kind", kind},
            {"rate_hz", rate_hz},
            {"average_reference", uses_average_reference},
            {"filter", filter},
            {"band_filter", band_filter},
            {.name = "bandwidth_hz", .value_ref = bandwidth_hz, .omit_if_default = true},
            {.name = "mirrors_segments", .value_ref = mirrors_segments, .omit_if_default = true}};
  }
};

/// Subtracts the mean of the channels in `reference` from the first `channel_count` channels. An empty `reference` does
/// nothing.
void rereference_signal(Signal& signal, std::size_t channel_count, IndexRange reference);

/// Preprocesses one channel of a continuous segment, which is sampled at `preprocessing.rate_hz`: removes the mean
/// (EEG) or detrends and standardises (fMRI), and then applies the bandwidth limit and `preprocessing.filter`.
void preprocess_channel(std::span<double> values, const Preprocessing& preprocessing);

/// Filters one preprocessed channel to `band`, with the filter that `preprocessing.band_filter` selects.
void apply_band_filter(std::span<double> values, const Preprocessing& preprocessing, const Band& band);

}  // namespace spikestudy
