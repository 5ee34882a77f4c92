#pragma once

// Each filter modifies one continuous segment of one channel in place, and throws as check_band() does.

#include <span>

namespace spikestudy {

/// Throws an InputError without a location unless 0 <= `low_hz` < `high_hz` <= `rate_hz` / 2.
void check_band(double rate_hz, double low_hz, double high_hz);

/// Keeps the Fourier components with low_hz <= frequency < high_hz. There is no padding and no window.
void apply_fft_band_pass(std::span<double> values, double rate_hz, double low_hz, double high_hz);

/// Applies apply_fft_band_pass() to `values` concatenated with their reversal. The periodic extension then has no
/// discontinuity, which would cause ringing in every band.
void apply_mirrored_band_pass(std::span<double> values, double rate_hz, double low_hz, double high_hz);

/// Applies a zero-phase (forward-backward) Butterworth filter of order 4. It is a low-pass if `low_hz` is 0, and a
/// high-pass if `high_hz` is `rate_hz` / 2. As in SciPy's sosfiltfilt, both ends are padded by odd extension over 27
/// values (15 for a low-pass or high-pass), or fewer if `values` is too short.
void apply_butterworth_filter(std::span<double> values, double rate_hz, double low_hz, double high_hz);

}  // namespace spikestudy
