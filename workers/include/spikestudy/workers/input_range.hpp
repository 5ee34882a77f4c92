#pragma once

// The range of a classifier's training recordings, against which new recordings are checked. All measures are computed
// on the preprocessed signal before the band filter. They are medians over windows or epochs, and so are robust to
// artefacts.

#include "spikestudy/workers/dataset.hpp"

namespace spikestudy {

/// A closed interval. It is empty by default.
struct ValueRange {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include_value(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
  /// Returns whether `value` is less than `low / factor` or greater than `high * factor`.
  bool is_exceeded_by(double value, double factor) const { return value < low / factor || value > high * factor; }
  Fields fields() { return {{"low", low}, {"high", high}}; }
};

/// The measures of one recording. An amplitude is a standard deviation over time.
struct RecordingProfile {
  std::vector<double> channel_amplitudes;
  double amplitude = 0;  ///< The median of `channel_amplitudes`.
  /// The mean absolute difference between consecutive time points, divided by the amplitude. White noise has 1.13.
  double roughness = 0;
  double lag2_roughness = 0;  ///< The same measure for time points that are two apart.
  double correlation = 0;     ///< The mean Pearson correlation of consecutive channels, which are mostly neighbours.
  double flat_fraction = 0;   ///< The fraction of the classifier's selected channels that are flat.
  std::vector<double> channel_levels;  ///< The mean over time.
};

/// The range of each measure over the training recordings.
struct InputRange {
  ValueRange amplitude;
  ValueRange sample_amplitude;
  std::vector<ValueRange> relative_amplitudes;  ///< Per channel, divided by the recording's amplitude. Empty for fMRI.
  ValueRange roughness;
  ValueRange correlation;
  ValueRange flat_fraction;
  bool is_estimate = false;                     ///< Set by estimate_input_range(). It is not serialized.
  std::vector<ValueRange> variable_levels;      ///< Per variable of a series, and otherwise empty.
  std::vector<ValueRange> variable_amplitudes;  ///< As `variable_levels`.

  void include_recording(const RecordingProfile& profile, DataKind kind);
  /// Returns a message that describes the first measure of `profile` that is out of tolerance, or std::nullopt. The
  /// tolerances beyond this range are a factor of 8 for `amplitude`, 10 for `relative_amplitudes` and 5 for
  /// `roughness`, and a difference of 0.1 for `flat_fraction` (fMRI only). For a signal that resembles noise,
  /// `roughness` may exceed the range only by a factor of 1.1. A series is compared only with `variable_levels` and
  /// `variable_amplitudes`.
  std::optional<std::string> find_violation(const RecordingProfile& profile, const Dataset& dataset) const;
  /// Returns whether a sample's `measured_amplitude` is outside `sample_amplitude` by more than a factor of 20.
  bool is_outlier_amplitude(double measured_amplitude) const;

  Fields fields() {
    return {{"amplitude", amplitude},
            {"sample_amplitude", sample_amplitude},
            {"relative_amplitudes", relative_amplitudes},
            {"roughness", roughness},
            {"correlation", correlation},
            {"flat_fraction", flat_fraction},
            {"variable_levels", variable_levels, {}, {}, true},
            {"variable_amplitudes", variable_amplitudes, {}, {}, true}};
  }
};

/// Estimates the range for a classifier stored by version 0.2.0 whose recordings are missing. Only their
/// `rms_amplitudes` are known, so the other bounds are generic ones for EEG or fMRI.
InputRange estimate_input_range(std::span<const double> rms_amplitudes, const Dataset& dataset);

}  // namespace spikestudy
