#pragma once

// Encoding has three stages, so that the caller chooses the samples on which the scales are fitted:
//
//   ChannelStatistics pooled;
//   for (const Signal& sample : training) pooled.merge(measure_channel(sample.get_channel(c)));
//   scales[c] = compute_scale(pooled, parameters);
//   Spikes spikes = encode_signal(sample, scales, parameters);

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "spikestudy/common/fields.hpp"
#include "spikestudy/cube/spikes.hpp"
#include "spikestudy/signal/signal.hpp"

namespace spikestudy {

/// `aer` is an alias of `tbr`.
enum class EncoderMethod { tbr, aer, rate, step_forward, moving_window, bsa, multiplex };
inline Choices choices(EncoderMethod) {
  return {"tbr", "aer", "rate", "step_forward", "moving_window", "bsa", "multiplex"};
}

enum class EncoderScope { study, training, subject, recording };
inline Choices choices(EncoderScope) { return {"study", "training", "subject", "recording"}; }

struct EncoderParameters {
  EncoderMethod method = EncoderMethod::tbr;
  std::optional<EncoderScope> scope;  ///< The caller applies it when it pools the statistics.
  double alpha = 0.5;
  std::optional<double> threshold;
  double full_scale_sd = 3;
  std::size_t window_steps = 8;
  std::size_t filter_steps = 7;
  double filter_threshold = 0.8;
  bool whiten = false;  ///< The caller applies it, with the functions of whitening.hpp.

  Fields fields() {
    return {
        {"method", method,
         "The algorithm that converts signals to spikes. aer is an alias of tbr. multiplex is only for predictions "
         "from a [series](series.md), and is their default."},
        {"scope", scope,
         "The data on which the whitening and the threshold or full scale are fitted. The default is study for "
         "connectivity and training for predictions."},
        {"alpha", alpha,
         "tbr, step_forward, moving_window and multiplex: the threshold is the mean of the absolute differences "
         "between consecutive time points, plus this many standard deviations of them. With mixed inputs, the default "
         "is 0.",
         at_least(0)},
        {"threshold", threshold,
         "A fixed threshold (for rate and bsa, a fixed full scale) in the signal's unit. If set, no scale is fitted.",
         greater_than(0)},
        {"full_scale_sd", full_scale_sd,
         "rate, bsa and multiplex: the amplitude, in standard deviations of the signal, that produces a spike in every "
         "time step.",
         greater_than(0)},
        {"window_steps", window_steps, "moving_window: the number of preceding time steps whose mean is the baseline.",
         between(1, 10000)},
        {"filter_steps", filter_steps, "bsa: the length, in time steps, of the Hann filter that each spike represents.",
         between(1, 1000)},
        {"filter_threshold", filter_threshold,
         "bsa: a spike is emitted when subtracting the filter reduces the error by at least this fraction of the "
         "filter's area.",
         greater_than(0, 0.999)},
        {.name = "whiten",
         .value_ref = whiten,
         .help =
             "Predictions only: decorrelate each band's channels before encoding them, with a matrix that is fitted "
             "in `scope`. By default, true for EEG with mixed inputs.",
         .omit_if_default = true}};
  }
  bool operator==(const EncoderParameters&) const = default;
};

/// Returns equivalent parameters in canonical form, for job keys: `aer` becomes `tbr`, and each parameter that has no
/// effect is reset to its default. With a fixed `threshold` and without `whiten`, nothing is fitted, so `scope` is
/// reset too.
EncoderParameters normalize_parameters(const EncoderParameters& parameters);

/// The count, mean and sum of squared deviations of a set of values. merge() is numerically stable for a large mean,
/// but its rounding depends on the order of the calls, so merge in a fixed order.
struct Moments {
  std::int64_t count = 0;
  double mean = 0;
  double sum_squared_deviations = 0;

  void merge(const Moments& other);
  /// Returns the sample standard deviation (denominator `count` - 1), or 0 for fewer than two values.
  double compute_sd() const;
  Fields fields() { return {{"count", count}, {"mean", mean}, {"squares", sum_squared_deviations}}; }
};

/// The sufficient statistics of one channel, over a set of samples, for fitting any encoder's scale.
struct ChannelStatistics {
  Moments amplitudes;
  Moments differences;  ///< Of the absolute differences between consecutive time points within a sample.

  void merge(const ChannelStatistics& other);
  Fields fields() { return {{"levels", amplitudes}, {"changes", differences}}; }
};

ChannelStatistics measure_channel(std::span<const double> values);
/// Returns one entry per channel of `sample`.
std::vector<ChannelStatistics> measure_channels(const Signal& sample);
/// Merges `increment` into `total`, channel by channel. An empty `total` is first resized. Throws std::invalid_argument
/// if the sizes then differ.
void merge_channel_statistics(std::vector<ChannelStatistics>& total, std::span<const ChannelStatistics> increment);

/// Returns the threshold, or for rate and bsa the full scale, in the signal's unit. A fitted scale is 0 for a flat
/// channel.
double compute_scale(const ChannelStatistics& statistics, const EncoderParameters& parameters);
std::vector<double> compute_scales(std::span<const ChannelStatistics> statistics, const EncoderParameters& parameters);

/// Encodes `sample` as if each time point were repeated `hold_steps` times. `scales` must have one entry per channel,
/// or std::invalid_argument is thrown. The difference at the first time point is 0, and a channel with scale 0 has no
/// spikes. rate and bsa encode the amplitude relative to 0, so their input must have no DC offset: filter,
/// baseline-correct or standardize it first. multiplex needs a standardized input, and presents the whole sample
/// `hold_steps` times instead.
Spikes encode_signal(const Signal& sample, std::span<const double> scales, const EncoderParameters& parameters,
                     std::size_t hold_steps = 1);

/// The first stage of encode_signal(). Returns the spike trains in channel-major order, with one value per time step: 1
/// for an ON spike, -1 for an OFF spike, or 0.
std::vector<std::int8_t> encode_trains(const Signal& sample, std::span<const double> scales,
                                       const EncoderParameters& parameters, std::size_t hold_steps = 1);
/// The second stage of encode_signal(). Throws an InputError without a location if the spike count overflows 32 bits.
Spikes convert_trains_to_spikes(std::span<const std::int8_t> trains, std::uint32_t channel_count,
                                std::size_t step_count);

/// Sums over channels and samples that measure how accurately the spikes represent the signal.
struct EncodingQuality {
  std::int64_t spike_count = 0;
  std::int64_t channel_step_count = 0;
  double squared_error = 0;      ///< Between the signal and the decoded spikes.
  double squared_deviation = 0;  ///< Of the signal from each channel's mean in each sample.

  void merge(const EncodingQuality& other);
  /// Returns the spikes (ON and OFF) per channel and time step, from 0 to 1.
  double compute_spike_rate() const;
  /// Returns `squared_error` / `squared_deviation`: 0 is a perfect reconstruction, and 1 or more is no better than a
  /// constant. Returns NaN if the signal is constant.
  double compute_reconstruction_error() const;
  Fields fields() {
    return {{"spikes", spike_count},
            {"channel_steps", channel_step_count},
            {"squared_error", squared_error},
            {"squared_deviation", squared_deviation}};
  }
};

/// Encodes `sample` as encode_signal() does, decodes the spikes, and compares the result with the signal.
EncodingQuality measure_encoding_quality(const Signal& sample, std::span<const double> scales,
                                         const EncoderParameters& parameters, std::size_t hold_steps = 1);

/// Returns the activity of the input neurons, for a readout without a cube. `input_count` is twice the number of
/// channels.
Activity compute_input_activity(const Spikes& spikes, std::size_t input_count, std::size_t bin_count = 1);

}  // namespace spikestudy
