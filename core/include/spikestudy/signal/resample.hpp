#pragma once

#include <span>
#include <vector>

namespace spikestudy {

/// The ratio `up` / `down` of the output rate to the input rate, in lowest terms.
struct ResampleFactor {
  std::size_t up = 1;
  std::size_t down = 1;

  /// Returns the number of output time points for `input_length` input time points.
  std::size_t get_output_length(std::size_t input_length) const { return (input_length * up + down - 1) / down; }

  bool operator==(const ResampleFactor&) const = default;
};

/// Returns the first continued-fraction convergent of `to_hz` / `from_hz` with a relative error of at most 1e-9. Throws
/// an InputError without a location if its numerator or denominator would exceed one million.
ResampleFactor find_resample_factor(double from_hz, double to_hz);

/// Polyphase resampling with a Kaiser-windowed sinc (beta 5, ten zero crossings on each side). The signal is
/// extrapolated along the line through its first and last values, so a DC offset causes no ringing. The constructor
/// designs the filter, so reuse one instance for all channels of a recording.
class Resampler {
 public:
  explicit Resampler(ResampleFactor factor);

  /// `output` must have `factor.get_output_length(input.size())` elements, or std::invalid_argument is thrown. The
  /// first values of `input` and `output` are at the same time.
  void resample(std::span<const double> input, std::span<double> output) const;

 private:
  ResampleFactor factor_;
  std::size_t taps_per_phase_ = 0;
  /// `up` rows of `taps_per_phase_` coefficients. Each row is ordered from the oldest input to the newest.
  std::vector<double> polyphase_taps_;
};

}  // namespace spikestudy
