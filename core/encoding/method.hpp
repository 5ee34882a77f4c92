#pragma once

#include <cstdint>
#include <span>

#include "spikestudy/encoding/encoder.hpp"

namespace spikestudy::encoding {

/// One value per time step: +1 for an ON spike, -1 for an OFF spike, or 0.
using SpikeTrain = std::span<std::int8_t>;

/// The member of ChannelStatistics on which an encoder's scale is fitted.
enum class ScaleStatistic { differences, amplitudes };

/// The descriptor of a single-channel encoding algorithm. To add one, define it in a new file, add it to EncoderMethod,
/// and return it from get_method().
struct Method {
  ScaleStatistic scale_statistic;
  /// Writes every element of `train`. `values` is not empty, and `scale` is positive. Null for `multiplex`, as is
  /// `decode`.
  void (*encode)(std::span<const double> values, double scale, const EncoderParameters& parameters, SpikeTrain train);
  /// Writes the reconstruction to `values`. On entry, every element of `values` is the signal's first value.
  void (*decode)(SpikeTrain train, double scale, const EncoderParameters& parameters, std::span<double> values);
  /// Copies the parameters that are specific to this method. Null if there are none.
  void (*copy_method_parameters)(const EncoderParameters& source, EncoderParameters& destination) = nullptr;
};

extern const Method tbr, rate, step_forward, moving_window, bsa, multiplex;

/// The encoder of `multiplex`, which also depends on the channel. It divides `train` into passes that are as long as
/// `values`. `change_scale` may be 0.
void encode_passes(std::span<const double> values, std::size_t channel_index, double change_scale,
                   const EncoderParameters& parameters, SpikeTrain train);

const Method& get_method(EncoderMethod method);

/// Returns +1 if `difference` is above `threshold`, -1 if it is below -`threshold`, and otherwise 0.
inline std::int8_t apply_threshold(double difference, double threshold) {
  return static_cast<std::int8_t>(static_cast<int>(difference > threshold) - static_cast<int>(difference < -threshold));
}

/// Decodes `train` as a cumulative sum, in which each spike adds or subtracts `threshold`.
void decode_cumulative_sum(SpikeTrain train, double threshold, const EncoderParameters& parameters,
                           std::span<double> values);

}  // namespace spikestudy::encoding
