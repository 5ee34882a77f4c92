#pragma once

#include <complex>
#include <memory>
#include <span>

struct fftw_plan_s;

namespace spikestudy {

/// A real-input FFT of a fixed size, which owns its buffers. Plans use FFTW_ESTIMATE, so results are bit-reproducible
/// on one machine.
class RealFft {
 public:
  /// `size` must be positive.
  explicit RealFft(std::size_t size);
  /// Returns a transform of `size` from a thread-local cache. The reference is valid until the thread's next call.
  static RealFft& get_cached(std::size_t size);

  std::span<double> get_values() { return {values_.get(), size_}; }
  /// The frequency of bin j is j * rate / size.
  std::span<std::complex<double>> get_bins() { return {bins_.get(), size_ / 2 + 1}; }

  /// Transforms get_values() into get_bins().
  void run_forward();
  /// Transforms get_bins() into get_values(), and overwrites the bins. It is not normalized: after run_forward(), it
  /// yields the original values times `size`.
  void run_inverse();

 private:
  using Plan = std::unique_ptr<fftw_plan_s, void (*)(fftw_plan_s*)>;

  std::size_t size_;
  std::unique_ptr<double, void (*)(void*)> values_;
  std::unique_ptr<std::complex<double>, void (*)(void*)> bins_;
  Plan forward_plan_;
  Plan inverse_plan_;
};

/// Returns whether `low_hz` <= the bin's frequency < `high_hz`, for a transform of `size` values. It avoids the
/// rounding of a division.
inline bool is_bin_in_band(std::size_t bin_index, std::size_t size, double rate_hz, double low_hz, double high_hz) {
  const double scaled_frequency = static_cast<double>(bin_index) * rate_hz;
  return low_hz * static_cast<double>(size) <= scaled_frequency &&
         scaled_frequency < high_hz * static_cast<double>(size);
}

}  // namespace spikestudy
