#include "spikestudy/signal/resample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/math/special_functions/bessel.hpp>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <stdexcept>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

/// Dot products use this fixed number of accumulators, so that they vectorize and are bit-identical at every vector
/// width.
constexpr std::size_t lane_count = 8;

std::size_t get_half_length(ResampleFactor factor) { return 10 * std::max(factor.up, factor.down); }

/// Returns the taps of the anti-aliasing filter at the upsampled rate, with a DC gain of `factor.up`.
std::vector<double> design_low_pass_filter(ResampleFactor factor) {
  constexpr double kaiser_beta = 5;
  const std::size_t half_length = get_half_length(factor);
  std::vector<double> taps(2 * half_length + 1);
  for (std::size_t i = 0; i <= half_length; ++i) {
    const double fraction = static_cast<double>(i) / static_cast<double>(half_length);
    const double angle =
        std::numbers::pi * static_cast<double>(i) / static_cast<double>(std::max(factor.up, factor.down));
    const double window = boost::math::cyl_bessel_i(0, kaiser_beta * std::sqrt(1 - fraction * fraction));
    taps[half_length - i] = taps[half_length + i] = window * (i == 0 ? 1 : std::sin(angle) / angle);
  }
  const double scale = static_cast<double>(factor.up) / std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) tap *= scale;
  return taps;
}

/// `count` must be a multiple of `lane_count`. Each lane sums its products in order, so the result is bit-identical on
/// every instruction set.
#ifdef __x86_64__
[[gnu::target_clones("avx2", "default")]]
#endif
double compute_dot_product(const double* first, const double* second, std::size_t count) {
  using Double4 = double __attribute__((vector_size(32)));
  Double4 low_sums{};
  Double4 high_sums{};
  for (std::size_t i = 0; i < count; i += lane_count) {
    // The inputs are not aligned to the vector size, so they are copied and not cast.
    Double4 first_low, first_high, second_low, second_high;
    std::memcpy(&first_low, first + i, sizeof(Double4));
    std::memcpy(&first_high, first + i + 4, sizeof(Double4));
    std::memcpy(&second_low, second + i, sizeof(Double4));
    std::memcpy(&second_high, second + i + 4, sizeof(Double4));
    low_sums += first_low * second_low;
    high_sums += first_high * second_high;
  }
  low_sums += high_sums;
  return (low_sums[0] + low_sums[2]) + (low_sums[1] + low_sums[3]);
}

}  // namespace

ResampleFactor find_resample_factor(double from_hz, double to_hz) {
  constexpr double max_term = 1e6;
  const double ratio = to_hz / from_hz;
  // The convergents of the ratio's continued fraction.
  std::array<double, 2> up{0, 1};
  std::array<double, 2> down{1, 0};
  double complete_quotient = ratio;
  while (complete_quotient > 0) {
    up = {up[1], std::floor(complete_quotient) * up[1] + up[0]};
    down = {down[1], std::floor(complete_quotient) * down[1] + down[0]};
    if (up[1] > max_term || down[1] > max_term) break;
    if (std::abs(up[1] / down[1] - ratio) <= 1e-9 * ratio) {
      return {static_cast<std::size_t>(up[1]), static_cast<std::size_t>(down[1])};
    }
    complete_quotient = 1 / (complete_quotient - std::floor(complete_quotient));
  }
  throw InputError("", fmt::format("{} Hz cannot be resampled to {} Hz; choose a target rate whose ratio to the "
                                   "original rate is a simpler fraction",
                                   from_hz, to_hz));
}

Resampler::Resampler(ResampleFactor factor) : factor_(factor) {
  const auto taps = design_low_pass_filter(factor);
  taps_per_phase_ = (taps.size() + factor.up * lane_count - 1) / (factor.up * lane_count) * lane_count;
  polyphase_taps_.resize(factor.up * taps_per_phase_);
  for (std::size_t i = 0; i < taps.size(); ++i)
    polyphase_taps_[(i % factor.up + 1) * taps_per_phase_ - 1 - i / factor.up] = taps[i];
}

void Resampler::resample(std::span<const double> input, std::span<double> output) const {
  if (output.size() != factor_.get_output_length(input.size()))
    throw std::invalid_argument("the size of `output` differs from the resampled length of `input`");
  if (factor_.up == factor_.down || input.empty()) {
    std::ranges::copy(input, output.begin());
    return;
  }
  const double first_value = input.front();
  const double slope = input.size() > 1 ? (input.back() - first_value) / static_cast<double>(input.size() - 1) : 0;

  // Input k is at `padded_input[k + taps_per_phase_ - 1]`, so the filter window that ends at input k starts at
  // `padded_input[k]`.
  std::vector<double> padded_input(input.size() + 2 * taps_per_phase_);
  double* input_start = &padded_input[taps_per_phase_ - 1];
  for (std::ptrdiff_t k = 0; k < std::ssize(input); ++k)
    input_start[k] = input[k] - (first_value + slope * static_cast<double>(k));

  const auto [up, down] = factor_;
  const double output_slope = slope * static_cast<double>(down) / static_cast<double>(up);
  std::size_t newest_input_index = get_half_length(factor_) / up;
  std::size_t phase = get_half_length(factor_) % up;
  for (std::ptrdiff_t m = 0; m < std::ssize(output); ++m) {
    const double trend = first_value + output_slope * static_cast<double>(m);
    output[m] = trend + compute_dot_product(&polyphase_taps_[phase * taps_per_phase_],
                                            &padded_input[newest_input_index], taps_per_phase_);
    newest_input_index += down / up;
    phase += down % up;
    if (phase >= up) {
      phase -= up;
      ++newest_input_index;
    }
  }
  report_progress();
}

}  // namespace spikestudy
