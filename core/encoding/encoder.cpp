#include "spikestudy/encoding/encoder.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "method.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/progress.hpp"

namespace spikestudy {

const encoding::Method& encoding::get_method(EncoderMethod method) {
  switch (method) {
    case EncoderMethod::tbr:
    case EncoderMethod::aer:
      return tbr;
    case EncoderMethod::rate:
      return rate;
    case EncoderMethod::step_forward:
      return step_forward;
    case EncoderMethod::moving_window:
      return moving_window;
    case EncoderMethod::bsa:
      return bsa;
    case EncoderMethod::multiplex:
      return multiplex;
  }
  throw std::invalid_argument("unknown encoder");
}

namespace {

/// Encodes the channels of one sample, one at a time.
class ChannelEncoder {
 public:
  ChannelEncoder(const Signal& sample, std::span<const double> scales, const EncoderParameters& parameters,
                 std::size_t hold_steps)
      : sample_(sample), scales_(scales), parameters_(parameters), hold_steps_(hold_steps) {
    if (scales.size() != sample.get_channel_count())
      throw std::invalid_argument("encoding needs one scale per channel");
  }

  std::size_t get_step_count() const { return sample_.get_time_point_count() * hold_steps_; }

  /// Fills `train`, and returns the encoded values after repetition by `hold_steps`. They are valid until the next
  /// call.
  std::span<const double> encode_channel(std::size_t channel_index, encoding::SpikeTrain train) {
    const auto values = repeat_values(sample_.get_channel(channel_index));
    if (parameters_.method == EncoderMethod::multiplex && !values.empty()) {
      encoding::encode_passes(sample_.get_channel(channel_index), channel_index, scales_[channel_index], parameters_,
                              train);
    } else if (scales_[channel_index] > 0 && !values.empty()) {
      encoding::get_method(parameters_.method).encode(values, scales_[channel_index], parameters_, train);
    } else {
      std::ranges::fill(train, 0);
    }
    return values;
  }

 private:
  std::span<const double> repeat_values(std::span<const double> values) {
    if (hold_steps_ == 1) return values;
    repeated_values_.clear();
    for (const double value : values) repeated_values_.insert(repeated_values_.end(), hold_steps_, value);
    return repeated_values_;
  }

  const Signal& sample_;
  std::span<const double> scales_;
  const EncoderParameters& parameters_;
  std::size_t hold_steps_;
  std::vector<double> repeated_values_;
};

std::int64_t count_spikes(std::span<const std::int8_t> trains) {
  return std::ssize(trains) - std::ranges::count(trains, 0);
}

}  // namespace

// The loop is branchless. As a byte, a spike has bit 0 set, and an OFF spike also has bit 7 set.
Spikes convert_trains_to_spikes(std::span<const std::int8_t> trains, std::uint32_t channel_count,
                                std::size_t step_count) {
  const auto total_spike_count = count_spikes(trains);
  if (total_spike_count >= std::numeric_limits<std::uint32_t>::max()) {
    throw InputError("", "a sample has more than four billion spikes; split the recording into windows");
  }
  Spikes spikes{std::vector<std::uint32_t>(total_spike_count + 1), std::vector<std::uint32_t>(step_count)};
  std::uint32_t* const neurons = spikes.neurons.data();
  std::size_t spike_count = 0;
  for (std::size_t t = 0; t < step_count; ++t) {
    for (std::uint32_t c = 0; c < channel_count; ++c) {
      const auto spike = static_cast<std::uint32_t>(static_cast<std::uint8_t>(trains[c * step_count + t]));
      neurons[spike_count] = c + (spike >> 7) * channel_count;
      spike_count += spike & 1;
    }
    spikes.step_ends[t] = static_cast<std::uint32_t>(spike_count);
  }
  spikes.neurons.pop_back();
  return spikes;
}

EncoderParameters normalize_parameters(const EncoderParameters& parameters) {
  EncoderParameters normalized_parameters;
  if (parameters.method != EncoderMethod::aer) normalized_parameters.method = parameters.method;
  const auto& method = encoding::get_method(normalized_parameters.method);
  if (method.copy_method_parameters != nullptr) method.copy_method_parameters(parameters, normalized_parameters);
  normalized_parameters.threshold = parameters.threshold;
  normalized_parameters.whiten = parameters.whiten;
  if (!parameters.threshold || parameters.whiten) normalized_parameters.scope = parameters.scope;
  if (parameters.threshold) return normalized_parameters;
  if (method.scale_statistic == encoding::ScaleStatistic::differences) {
    normalized_parameters.alpha = parameters.alpha;
  } else {
    normalized_parameters.full_scale_sd = parameters.full_scale_sd;
  }
  return normalized_parameters;
}

std::vector<std::int8_t> encode_trains(const Signal& sample, std::span<const double> scales,
                                       const EncoderParameters& parameters, std::size_t hold_steps) {
  ChannelEncoder encoder(sample, scales, parameters, hold_steps);
  const std::size_t step_count = encoder.get_step_count();
  std::vector<std::int8_t> trains(sample.get_channel_count() * step_count);
  for (std::size_t c = 0; c < sample.get_channel_count(); ++c)
    encoder.encode_channel(c, std::span(trains).subspan(c * step_count, step_count));
  report_progress();
  return trains;
}

Spikes encode_signal(const Signal& sample, std::span<const double> scales, const EncoderParameters& parameters,
                     std::size_t hold_steps) {
  return convert_trains_to_spikes(encode_trains(sample, scales, parameters, hold_steps),
                                  static_cast<std::uint32_t>(sample.get_channel_count()),
                                  sample.get_time_point_count() * hold_steps);
}

void EncodingQuality::merge(const EncodingQuality& other) {
  spike_count += other.spike_count;
  channel_step_count += other.channel_step_count;
  squared_error += other.squared_error;
  squared_deviation += other.squared_deviation;
}

double EncodingQuality::compute_spike_rate() const {
  return channel_step_count == 0 ? 0 : static_cast<double>(spike_count) / static_cast<double>(channel_step_count);
}

double EncodingQuality::compute_reconstruction_error() const {
  return squared_deviation > 0 ? squared_error / squared_deviation : std::numeric_limits<double>::quiet_NaN();
}

EncodingQuality measure_encoding_quality(const Signal& sample, std::span<const double> scales,
                                         const EncoderParameters& parameters, std::size_t hold_steps) {
  ChannelEncoder encoder(sample, scales, parameters, hold_steps);
  std::vector<std::int8_t> train(encoder.get_step_count());
  std::vector<double> decoded_values(encoder.get_step_count());
  EncodingQuality quality;
  for (std::size_t c = 0; c < sample.get_channel_count() && !train.empty(); ++c) {
    const auto values = encoder.encode_channel(c, train);
    if (parameters.method == EncoderMethod::multiplex) {
      quality.merge({count_spikes(train), std::ssize(train)});
      continue;
    }
    std::ranges::fill(decoded_values, values.front());
    encoding::get_method(parameters.method).decode(train, scales[c], parameters, decoded_values);
    double error = 0;
    for (std::size_t t = 0; t < values.size(); ++t)
      error += (decoded_values[t] - values[t]) * (decoded_values[t] - values[t]);
    quality.merge(
        {count_spikes(train), std::ssize(train), error, measure_channel(values).amplitudes.sum_squared_deviations});
  }
  report_progress();
  return quality;
}

Activity compute_input_activity(const Spikes& spikes, std::size_t input_count, std::size_t bin_count) {
  Activity activity{spikes.get_step_count(), bin_count, std::vector<std::uint32_t>(bin_count * input_count),
                    std::vector<std::int32_t>(input_count, -1)};
  // Iterate backwards, so that the last write to `first_spike_steps` is the earliest spike.
  for (std::size_t t = spikes.get_step_count(); t-- > 0;) {
    const std::size_t bin_index = t * bin_count / spikes.get_step_count();
    for (const auto input : spikes.at(t)) {
      ++activity.spike_counts[bin_index * input_count + input];
      activity.first_spike_steps[input] = static_cast<std::int32_t>(t);
    }
  }
  return activity;
}

}  // namespace spikestudy
