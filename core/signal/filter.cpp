#include "spikestudy/signal/filter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <numbers>
#include <ranges>
#include <vector>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/progress.hpp"
#include "spikestudy/signal/fourier.hpp"

namespace spikestudy {
namespace {

using Complex = std::complex<double>;

/// Second-order sections that all have the numerator 1 + B1 z^-1 + B2 z^-2, as a Butterworth filter's do.
template <std::size_t SectionCount, int B1, int B2>
class BiquadCascade {
 public:
  /// `poles` has one analogue pole of each conjugate pair.
  /// They are mapped by the bilinear transform z = (1 + s) / (1 - s).
  BiquadCascade(const std::array<Complex, SectionCount>& poles, double analogue_gain) : gain_(analogue_gain) {
    for (std::size_t i = 0; i < SectionCount; ++i) {
      const Complex pole = (1.0 + poles[i]) / (1.0 - poles[i]);
      a1_[i] = -2 * pole.real();
      a2_[i] = std::norm(pole);
      gain_ /= std::norm(1.0 - poles[i]);
    }
  }

  void filter_forward_backward(std::span<double> values) const {
    const std::size_t pad_length = std::min(3 * (2 * SectionCount + 1), values.size() - 1);
    std::vector<double> left_padding(pad_length);
    std::vector<double> right_padding(pad_length);
    for (std::size_t i = 0; i < pad_length; ++i) {
      left_padding[i] = 2 * values.front() - values[pad_length - i];
      right_padding[i] = 2 * values.back() - values[values.size() - 2 - i];
    }
    FilterState state = compute_steady_state(pad_length > 0 ? left_padding.front() : values.front());
    for (const auto block : {std::span(left_padding), values, std::span(right_padding)})
      state = filter_values(block, state);
    state = compute_steady_state(pad_length > 0 ? right_padding.back() : values.back());
    for (const auto block : {std::span(right_padding), values})
      state = filter_values(std::views::reverse(block), state);
  }

 private:
  /// The input (index 0) and each section's output, delayed by one and by two time points.
  struct FilterState {
    std::array<double, SectionCount + 1> delay1;
    std::array<double, SectionCount + 1> delay2;
  };

  /// Returns the steady state for the constant input `level`.
  FilterState compute_steady_state(double level) const {
    std::array<double, SectionCount + 1> levels{level};
    for (std::size_t i = 0; i < SectionCount; ++i) levels[i + 1] = levels[i] * (1 + B1 + B2) / (1 + a1_[i] + a2_[i]);
    return {levels, levels};
  }

  template <class Values>
  FilterState filter_values(Values values, FilterState state) const {
    const BiquadCascade coefficients = *this;  // A local copy cannot alias `values`.
    for (double& value : values) {
      std::array<double, SectionCount + 1> current_values{value};
      for (std::size_t i = 0; i < SectionCount; ++i) {
        double delayed_terms = B2 * state.delay2[i] - coefficients.a2_[i] * state.delay2[i + 1];
        if constexpr (B1 != 0) delayed_terms += B1 * state.delay1[i];
        current_values[i + 1] = (current_values[i] + delayed_terms) - coefficients.a1_[i] * state.delay1[i + 1];
      }
      state = {current_values, state.delay1};
      value = coefficients.gain_ * current_values.back();
    }
    return state;
  }

  double gain_;
  std::array<double, SectionCount> a1_{};
  std::array<double, SectionCount> a2_{};
};

/// Returns the two upper-half-plane poles of the analogue prototype of order 4, multiplied by `radius`.
std::array<Complex, 2> compute_prototype_poles(double radius) {
  return {std::polar(radius, 5 * std::numbers::pi / 8), std::polar(radius, 7 * std::numbers::pi / 8)};
}

std::array<Complex, 4> compute_band_pass_poles(double warped_low, double warped_high) {
  const auto [first_pole, second_pole] = compute_prototype_poles((warped_high - warped_low) / 2);
  const auto compute_pole_offset = [&](Complex pole) { return std::sqrt(pole * pole - warped_low * warped_high); };
  return {first_pole + compute_pole_offset(first_pole), first_pole - compute_pole_offset(first_pole),
          second_pole + compute_pole_offset(second_pole), second_pole - compute_pole_offset(second_pole)};
}

}  // namespace

void check_band(double rate_hz, double low_hz, double high_hz) {
  if (low_hz < 0 || low_hz >= high_hz) {
    throw InputError(
        "",
        fmt::format("{:g} to {:g} Hz is not a valid band; the lower edge must be at least 0 and below the upper edge",
                    low_hz, high_hz));
  }
  if (high_hz > rate_hz / 2) {
    throw InputError("", fmt::format("the band {:g} to {:g} Hz exceeds the Nyquist frequency, {:g} Hz at a sampling "
                                     "rate of {:g} Hz; lower its upper edge or use a higher sampling rate",
                                     low_hz, high_hz, rate_hz / 2, rate_hz));
  }
}

void apply_fft_band_pass(std::span<double> values, double rate_hz, double low_hz, double high_hz) {
  check_band(rate_hz, low_hz, high_hz);
  if (values.empty()) return;
  auto& fft = RealFft::get_cached(values.size());
  // If the band excludes 0 Hz, subtract the first value, so that a flat channel becomes exactly 0 instead of rounding
  // noise.
  const double offset = low_hz > 0 ? values.front() : 0;
  std::ranges::transform(values, fft.get_values().begin(), [&](double value) { return value - offset; });
  fft.run_forward();
  const auto bins = fft.get_bins();
  const double scale = 1 / static_cast<double>(values.size());
  for (std::size_t j = 0; j < bins.size(); ++j) {
    bins[j] = is_bin_in_band(j, values.size(), rate_hz, low_hz, high_hz) ? bins[j] * scale : 0;
  }
  fft.run_inverse();
  std::ranges::copy(fft.get_values(), values.begin());
  report_progress();
}

void apply_mirrored_band_pass(std::span<double> values, double rate_hz, double low_hz, double high_hz) {
  std::vector<double> mirrored_values(2 * values.size());
  std::ranges::reverse_copy(values, std::ranges::copy(values, mirrored_values.begin()).out);
  apply_fft_band_pass(mirrored_values, rate_hz, low_hz, high_hz);
  std::ranges::copy(std::span(mirrored_values).first(values.size()), values.begin());
}

void apply_butterworth_filter(std::span<double> values, double rate_hz, double low_hz, double high_hz) {
  check_band(rate_hz, low_hz, high_hz);
  if (values.empty()) return;
  const double warped_low = std::tan(std::numbers::pi * low_hz / rate_hz);
  const double warped_high = std::tan(std::numbers::pi * high_hz / rate_hz);
  const bool has_low_cutoff = low_hz > 0;
  const bool has_high_cutoff = high_hz < rate_hz / 2;
  if (has_low_cutoff && has_high_cutoff) {
    BiquadCascade<4, 0, -1>(compute_band_pass_poles(warped_low, warped_high), std::pow(warped_high - warped_low, 4))
        .filter_forward_backward(values);
  } else if (has_high_cutoff) {
    BiquadCascade<2, 2, 1>(compute_prototype_poles(warped_high), std::pow(warped_high, 4))
        .filter_forward_backward(values);
  } else if (has_low_cutoff) {
    BiquadCascade<2, -2, 1>(compute_prototype_poles(warped_low), 1).filter_forward_backward(values);
  }
  report_progress();
}

}  // namespace spikestudy
