#include "input_profile.hpp"

#include <algorithm>
#include <cmath>

#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

/// The result is rounded to single precision, so that a stored range is identical on every CPU.
double compute_median(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return static_cast<float>(*middle);
}

/// Returns the profile of one window or epoch.
RecordingProfile measure_segment(const SampleSet& sample_set, const Segment& segment) {
  RecordingProfile profile;
  std::vector<double> roughnesses;
  std::vector<double> lag2_roughnesses;
  // Overwritten in place: the entries before `time_index` belong to the current channel, the rest to the previous one.
  std::vector<double> previous_z_scores(segment.time_points.size());
  double correlation_sum = 0;
  const auto channel_count = sample_set.get_dataset().channel_names.size();
  for (std::size_t channel_index = 0; channel_index < channel_count; ++channel_index) {
    const auto values = sample_set.get_values(segment, channel_index);
    const auto statistics = measure_channel(values);
    const double sd = statistics.amplitudes.compute_sd();
    profile.channel_amplitudes.push_back(sd);
    profile.channel_levels.push_back(statistics.amplitudes.mean);
    if (sd == 0) continue;
    double lag2_change_sum = 0;
    for (std::size_t time_index = 0; time_index < values.size(); ++time_index) {
      const double z_score = (values[time_index] - statistics.amplitudes.mean) / sd;
      correlation_sum += z_score * previous_z_scores[time_index] / static_cast<double>(values.size() - 1);
      previous_z_scores[time_index] = z_score;
      if (time_index >= 2) lag2_change_sum += std::abs(z_score - previous_z_scores[time_index - 2]);
    }
    roughnesses.push_back(statistics.differences.mean / sd);
    if (values.size() > 2) lag2_roughnesses.push_back(lag2_change_sum / static_cast<double>(values.size() - 2));
  }
  if (roughnesses.size() > 1) profile.correlation = correlation_sum / static_cast<double>(roughnesses.size() - 1);
  profile.roughness = compute_median(std::move(roughnesses));
  profile.lag2_roughness = compute_median(std::move(lag2_roughnesses));
  profile.amplitude = compute_median(profile.channel_amplitudes);
  report_progress();
  return profile;
}

RecordingProfile summarize_segments(std::span<const RecordingProfile> segments,
                                    std::span<const std::size_t> selected_channels) {
  const auto compute_segment_median = [&](const auto& get_value) {
    std::vector<double> values;
    for (const auto& segment : segments) values.push_back(std::invoke(get_value, segment));
    return compute_median(std::move(values));
  };
  RecordingProfile profile{.roughness = compute_segment_median(&RecordingProfile::roughness),
                           .lag2_roughness = compute_segment_median(&RecordingProfile::lag2_roughness),
                           .correlation = compute_segment_median(&RecordingProfile::correlation)};
  for (std::size_t channel_index = 0; channel_index < segments.front().channel_amplitudes.size(); ++channel_index) {
    profile.channel_amplitudes.push_back(compute_segment_median(
        [&](const RecordingProfile& segment) { return segment.channel_amplitudes[channel_index]; }));
    profile.channel_levels.push_back(
        compute_segment_median([&](const RecordingProfile& segment) { return segment.channel_levels[channel_index]; }));
  }
  profile.amplitude = compute_median(profile.channel_amplitudes);
  const auto flat_count = std::ranges::count_if(
      selected_channels, [&](std::size_t channel_index) { return profile.channel_amplitudes[channel_index] == 0; });
  profile.flat_fraction = static_cast<double>(flat_count) / static_cast<double>(selected_channels.size());
  return profile;
}

}  // namespace

InputProfile compute_input_profile(const SampleSet& sample_set, std::span<const std::size_t> sample_indices,
                                   std::span<const std::size_t> selected_channels) {
  const auto& dataset = sample_set.get_dataset();
  std::map<std::size_t, std::vector<std::pair<std::size_t, Segment>>> segments_by_source;
  for (const auto sample_index : sample_indices) {
    for (const auto& segment : sample_set.get_segments(sample_index))
      segments_by_source[segment.source_index].emplace_back(sample_index, segment);
  }
  // If data.reject_uv rejects all samples of a recording, as can happen when its unit is wrong, the recording is
  // measured without rejection.
  std::map<std::size_t, std::vector<std::pair<std::size_t, Segment>>> rejected_by_source;
  for (const auto sample_index : sample_indices) {
    for (const auto& segment : dataset.samples[sample_index].segments) {
      if (!segments_by_source.contains(segment.source_index))
        rejected_by_source[segment.source_index].emplace_back(sample_index, segment);
    }
  }
  segments_by_source.merge(rejected_by_source);

  InputProfile input_profile;
  std::map<std::size_t, std::vector<double>> amplitudes_by_sample;
  for (const auto& [source_index, segments] : segments_by_source) {
    std::vector<RecordingProfile> segment_profiles;
    if (dataset.preprocessing.kind == DataKind::fmri) {
      // A sample has too few volumes, so the whole continuous block that contains the first sample is measured.
      const auto block_index = segments.front().second.block_index;
      segment_profiles.push_back(measure_segment(
          sample_set,
          {source_index, block_index, {0, dataset.sources[source_index].continuous_blocks[block_index].size()}}));
    } else {
      for (const auto& [sample_index, segment] : segments) {
        amplitudes_by_sample[sample_index].push_back(
            segment_profiles.emplace_back(measure_segment(sample_set, segment)).amplitude);
      }
    }
    input_profile.recordings.emplace(source_index, summarize_segments(segment_profiles, selected_channels));
  }
  // The variables of a series have different units, so a sample has no amplitude.
  if (dataset.preprocessing.kind == DataKind::series) return input_profile;
  for (const auto& [sample_index, amplitudes] : amplitudes_by_sample)
    input_profile.sample_amplitudes[sample_index] = compute_median(amplitudes);
  return input_profile;
}

InputRange fit_input_range(const InputProfile& profile, DataKind kind) {
  InputRange range;
  for (const auto& entry : profile.recordings) range.include_recording(entry.second, kind);
  for (const auto& entry : profile.sample_amplitudes) range.sample_amplitude.include_value(entry.second);
  if (profile.sample_amplitudes.empty()) range.sample_amplitude = {0, 0};
  return range;
}

}  // namespace spikestudy
