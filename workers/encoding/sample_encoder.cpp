#include "sample_encoder.hpp"

#include <algorithm>

#include "spikestudy/encoding/whitening.hpp"
#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {
namespace {

bool is_series(const SampleSet& sample_set) { return sample_set.get_dataset().preprocessing.kind == DataKind::series; }

}  // namespace

SampleStatistics measure_samples(const SampleSet& sample_set, const EncoderParameters& parameters) {
  if (!is_series(sample_set) && (parameters.threshold || parameters.whiten)) return {};
  SampleStatistics statistics(sample_set.get_dataset().samples.size());
  for (const auto sample_index : sample_set.get_retained_indices()) {
    for (const auto channel_range : sample_set.split_channels(sample_index)) {
      std::ranges::copy(measure_channels(sample_set.get_signal(sample_index, channel_range)),
                        std::back_inserter(statistics[sample_index]));
    }
  }
  return statistics;
}

SampleEncoder::SampleEncoder(const SampleSet& sample_set, const EncoderParameters& parameters,
                             std::span<const std::size_t> training_indices, const SampleStatistics& statistics)
    : sample_set_(sample_set), parameters_(parameters) {
  fit_pools(pools_subjects(parameters) ? training_indices : sample_set.get_retained_indices(), statistics);
  average_channel_scales();
}

SampleEncoder::SampleEncoder(const SampleSet& sample_set, const EncoderParameters& parameters, EncoderFit pooled_fit)
    : sample_set_(sample_set), parameters_(parameters) {
  if (pools_subjects(parameters)) {
    fits_[0] = std::move(pooled_fit);
  } else {
    fit_pools(sample_set.get_retained_indices(), measure_samples(sample_set, parameters));
  }
  average_channel_scales();
}

std::size_t SampleEncoder::get_pool_index(std::size_t sample_index) const {
  const auto& sample = sample_set_.get_dataset().samples[sample_index];
  if (parameters_.scope == EncoderScope::subject) return sample.subject_index;
  return parameters_.scope == EncoderScope::recording ? sample.segments.front().source_index : 0;
}

Signal SampleEncoder::get_input_signal(std::size_t sample_index, IndexRange channel_range) const {
  const auto& fit = fits_.at(get_pool_index(sample_index));
  auto signal = sample_set_.get_signal(sample_index, channel_range);
  fit.standardization.standardize_signal(signal, channel_range.begin);
  if (fit.whitening_matrix.empty()) return signal;
  return whiten_signal(signal, fit.whitening_matrix);
}

void SampleEncoder::fit_pools(std::span<const std::size_t> sample_indices, const SampleStatistics& statistics) {
  std::map<std::size_t, std::vector<std::size_t>> pools;
  for (const auto sample_index : sample_indices) pools[get_pool_index(sample_index)].push_back(sample_index);
  const auto get_signal = [&](std::size_t sample_index) { return get_input_signal(sample_index, get_all_channels()); };
  for (const auto& [pool_index, pool_sample_indices] : pools) {
    auto& fit = fits_[pool_index];
    if (is_series(sample_set_)) {
      std::vector<ChannelStatistics> raw_statistics;
      for (const auto sample_index : pool_sample_indices)
        merge_channel_statistics(raw_statistics, statistics[sample_index]);
      fit.standardization = fit_standardization(raw_statistics);
    }
    if (parameters_.whiten) fit.whitening_matrix = fit_whitening_matrix(get_signal, pool_sample_indices);
    std::vector<ChannelStatistics> pooled_statistics(get_all_channels().size());
    if (!parameters_.threshold) {
      for (const auto sample_index : pool_sample_indices) {
        merge_channel_statistics(pooled_statistics, parameters_.whiten || is_series(sample_set_)
                                                        ? measure_channels(get_signal(sample_index))
                                                        : statistics[sample_index]);
      }
    }
    fit.scales = compute_scales(pooled_statistics, parameters_);
  }
}

void SampleEncoder::average_channel_scales() {
  if (parameters_.scope == EncoderScope::study && !is_series(sample_set_))
    std::ranges::fill(fits_[0].scales, compute_mean(fits_[0].scales));
}

std::vector<Spikes> SampleEncoder::encode(std::span<const std::size_t> sample_indices) const {
  std::vector<Spikes> spikes;
  spikes.reserve(sample_indices.size());
  for (const auto sample_index : sample_indices) {
    spikes.push_back(spikestudy::encode_signal(get_input_signal(sample_index, get_all_channels()),
                                               fits_.at(get_pool_index(sample_index)).scales, parameters_,
                                               sample_set_.get_dataset().segment_options.hold_steps));
  }
  return spikes;
}

std::span<const double> SampleEncoder::get_sample_scales(std::size_t sample_index, IndexRange channel_range) const {
  return std::span(fits_.at(get_pool_index(sample_index)).scales).subspan(channel_range.begin, channel_range.size());
}

std::vector<std::int8_t> SampleEncoder::encode_channels(std::size_t sample_index, IndexRange channel_range) const {
  return encode_trains(get_input_signal(sample_index, channel_range), get_sample_scales(sample_index, channel_range),
                       parameters_, sample_set_.get_dataset().segment_options.hold_steps);
}

EncodingQuality SampleEncoder::compute_quality(std::span<const std::size_t> sample_indices) const {
  EncodingQuality total_quality;
  for (const auto sample_index : sample_indices) {
    for (const auto channel_range :
         parameters_.whiten ? std::vector{get_all_channels()} : sample_set_.split_channels(sample_index)) {
      total_quality.merge(measure_encoding_quality(get_input_signal(sample_index, channel_range),
                                                   get_sample_scales(sample_index, channel_range), parameters_,
                                                   sample_set_.get_dataset().segment_options.hold_steps));
    }
  }
  return total_quality;
}

Calibration apply_calibration(SampleSet& sample_set, const Task& task) {
  auto calibration = task.inputs.empty() ? Calibration{} : parse_json<Calibration>(task.inputs.front());
  if (calibration.trial_count) sample_set.limit_trials(sample_set.get_retained_indices(), *calibration.trial_count);
  if (calibration.cell_length) sample_set.limit_cell_length(*calibration.cell_length);
  return calibration;
}

}  // namespace spikestudy
