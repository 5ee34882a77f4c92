#include <algorithm>
#include <cmath>

#include "cell_coupling.hpp"
#include "connectivity/cell_models.hpp"
#include "spikestudy/common/progress.hpp"
#include "spikestudy/connectivity/coupling.hpp"
#include "spikestudy/signal/coherency.hpp"

namespace spikestudy {
namespace {

/// Returns all channels of `segment`, in `time_points`, which is relative to the segment's start. A series is
/// standardized, so that no variable counts as flat because of its unit.
Signal read_segment_part(const SampleSet& sample_set, Segment segment, IndexRange time_points) {
  segment.time_points = {segment.time_points.begin + time_points.begin, segment.time_points.begin + time_points.end};
  Signal signal(sample_set.get_channel_indices().size(), time_points.size());
  for (std::size_t c = 0; c < signal.get_channel_count(); ++c)
    std::ranges::copy(sample_set.get_values(segment, c), signal.get_channel(c).begin());
  if (sample_set.get_dataset().preprocessing.kind == DataKind::series)
    fit_standardization(measure_channels(signal)).standardize_signal(signal);
  return signal;
}

/// Omits the values after the last time point of `input`, which would be extrapolated and make the two ends differ.
Signal resample_to_steps(const Signal& input, const Resampler& resampler, ResampleFactor factor) {
  std::vector<double> values(factor.get_output_length(input.get_time_point_count()));
  Signal output(input.get_channel_count(), (input.get_time_point_count() - 1) * factor.up / factor.down + 1);
  for (std::size_t c = 0; c < input.get_channel_count(); ++c) {
    resampler.resample(input.get_channel(c), values);
    std::copy_n(values.begin(), output.get_time_point_count(), output.get_channel(c).begin());
  }
  return output;
}

/// Fits each channel's threshold to `signal` alone, so that amplitude has no effect and an artefact affects no other
/// sample.
Spikes fit_and_encode_signal(const Signal& signal, const EncoderParameters& encoder) {
  auto thresholds = compute_scales(measure_channels(signal), encoder);
  const double min_threshold = flat_amplitude_ratio * std::ranges::max(thresholds);
  std::ranges::replace_if(thresholds, [&](double threshold) { return threshold < min_threshold; }, 0.0);
  return encode_signal(signal, thresholds, encoder);
}

/// A segment that is too long for one sample of the trainer is divided into equal parts.
SpikeCoupling measure_spike_coupling(const TrainingContext& context, std::span<const Segment> segments,
                                     const CouplingScales& scales) {
  constexpr std::size_t max_part_length_in_memory = std::size_t{1} << 16;
  const auto factor = scales.resample_factor;
  const Resampler resampler(factor);
  const auto max_part_length = std::min(max_coupling_sample_steps * factor.down / factor.up, max_part_length_in_memory);
  CouplingTrainer trainer(context.untrained_cube, context.network_config.cube);
  for (const auto& segment : segments) {
    const std::size_t length = segment.time_points.size();
    const std::size_t part_count = (length + max_part_length - 1) / max_part_length;
    for (std::size_t part = 0; part < part_count; ++part) {
      report_progress();
      const auto signal = read_segment_part(context.sample_set, segment,
                                            {part * length / part_count, (part + 1) * length / part_count});
      trainer.add_sample(
          fit_and_encode_signal(resample_to_steps(signal, resampler, factor), context.network_config.encoder));
    }
  }
  return trainer.finish_training(scales.step_rate_hz);
}

BandCoherency measure_coherency(const SampleSet& sample_set, std::span<const Segment> segments, const Band& range,
                                std::size_t window_length) {
  CoherencyEstimator estimator(sample_set.get_channel_indices().size(), window_length,
                               sample_set.get_dataset().preprocessing.rate_hz, range.low_hz, range.high_hz);
  for (const auto& segment : segments) {
    for (const auto start : estimator.list_window_starts(segment.time_points.size()))
      estimator.add_window(read_segment_part(sample_set, segment, {start, start + window_length}));
  }
  return estimator.compute_band_means();
}

/// Rounds to 6 decimals, which halves the size of the job's value and makes the rounding error of identical channels 0.
std::vector<double> round_pair_values(std::vector<double> values) {
  for (double& value : values) value = std::round(value * 1e6) / 1e6 + 0.0;  // The addition turns -0 into 0.
  return values;
}

Result run_coupling_models(const Task& task, WorkerCache& cache) {
  const auto documents = read_documents<ModelInputs>(task);
  const TrainingContext context(documents, task, cache, parse_json<std::string>(task.parameters));
  const SampleSet unfiltered_samples(cache, documents.dataset, {});
  const auto& preprocessing = context.sample_set.get_dataset().preprocessing;
  const CouplingScales scales(preprocessing, context.sample_set.get_band());
  std::vector<CellCoupling> models;
  for (const auto& sample_indices : context.sample_set.group_by_cell()) {
    auto& model = models.emplace_back();
    if (sample_indices.empty()) continue;
    // The trials of an average are used one by one, because averaging removes the activity that is not phase-locked.
    std::vector<Segment> segments;
    for (const auto sample_index : sample_indices)
      std::ranges::copy(context.sample_set.get_segments(sample_index), std::back_inserter(segments));
    const auto get_length = [](const Segment& segment) { return segment.time_points.size(); };
    const auto welch_length = std::min(scales.welch_length, get_length(std::ranges::max(segments, {}, get_length)));
    const auto coupling = measure_spike_coupling(context, segments, scales);
    const auto coherency = measure_coherency(unfiltered_samples, segments, scales.range, welch_length);
    model = {.sample_count = segments.size(),
             .health = coupling.health,
             .range = scales.range,
             .step_rate_hz = scales.step_rate_hz,
             .welch_s = static_cast<double>(welch_length) / preprocessing.rate_hz,
             .direction = round_pair_values(coupling.direction),
             .strength = round_pair_values(coupling.strength),
             .imaginary_coherency = round_pair_values(coherency.imaginary_coherency),
             .coherence = round_pair_values(coherency.coherence)};
  }
  return {serialize_json(std::move(models))};
}

}  // namespace

const JobKind coupling_models_kind{"coupling_models", 1, run_coupling_models};

Job make_coupling_models_job(const ModelInputs& inputs, std::string subject_name) {
  return coupling_models_kind.make_job(serialize_json(std::move(subject_name)), inputs,
                                       make_input_list(inputs.calibration_key));
}

}  // namespace spikestudy
