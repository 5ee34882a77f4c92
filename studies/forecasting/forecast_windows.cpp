#include "forecast_windows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "data/source_plan.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/geometry/channel_label.hpp"

namespace spikestudy {
namespace {

/// Throws InputError unless `horizon_s` is a whole number of time points.
std::size_t get_horizon_length(const AnalysisContext& context, double rate_hz) {
  constexpr double tolerance = 0.01;
  const double length = *context.analysis.horizon_s * rate_hz;
  if (length < 1 - tolerance || std::abs(length - std::round(length)) > tolerance) {
    throw InputError(context.format_location("horizon_s"),
                     fmt::format("must be a multiple of the sampling interval, {:.10g} s", 1 / rate_hz));
  }
  return static_cast<std::size_t>(std::llround(length));
}

std::size_t find_target_channel(const AnalysisContext& context, const std::vector<std::string>& channel_names) {
  const auto& target = context.analysis.target;
  auto match = std::ranges::find(channel_names, target);
  if (match == channel_names.end()) {
    match = std::ranges::find(channel_names, normalize_channel_name(target),
                              [](const std::string& name) { return normalize_channel_name(name); });
  }
  if (match != channel_names.end()) return static_cast<std::size_t>(match - channel_names.begin());
  throw InputError(context.format_location("target"),
                   fmt::format(R"(with horizon_s, "{}" must be one of the variables that are read from the )"
                               "recordings; {}",
                               target, format_suggestion(target, channel_names)));
}

std::size_t get_block_length(const Dataset& dataset, const Segment& segment) {
  return dataset.sources[segment.source_index].continuous_blocks[segment.block_index].size();
}

}  // namespace

void select_forecast_windows(const AnalysisContext& context, const DataParameters& data, SamplePlan& plan) {
  auto& dataset = plan.dataset;
  const auto horizon = get_horizon_length(context, dataset.preprocessing.rate_hz);
  const auto window_length = dataset.samples.front().segments.front().time_points.size();
  dataset.segment_options.forecast_horizon = horizon;
  // The levels of a drifting series leave the training range, whereas its differences from the last value do not.
  if (!data.baseline_s) dataset.segment_options.baseline_period = {window_length - 1, window_length};

  const auto samples = std::exchange(dataset.samples, {});
  const auto origins = std::exchange(plan.origins, {});
  std::vector<bool> has_window(dataset.sources.size());
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const auto& segment = samples[i].segments.front();
    if (segment.time_points.end + horizon > get_block_length(dataset, segment)) continue;
    dataset.samples.push_back(samples[i]);
    plan.origins.push_back(origins[i]);
    has_window[segment.source_index] = true;
  }
  DiagnosticList diagnostics;
  for (std::size_t source_index = 0; source_index < has_window.size(); ++source_index) {
    if (has_window[source_index]) continue;
    diagnostics.add(open_recording(context, data, plan.source_rows[source_index]).file.string(),
                    fmt::format("has no window of {:g} s that is followed by {:g} s of continuous data; shorten "
                                "data.window_s or horizon_s, or exclude the recording",
                                *data.window_s, *context.analysis.horizon_s));
  }
  diagnostics.throw_if_any();
}

void append_final_windows(SamplePlan& plan) {
  auto& dataset = plan.dataset;
  const auto samples = std::exchange(dataset.samples, {});
  const auto origins = std::exchange(plan.origins, {});
  for (std::size_t i = 0; i < samples.size(); ++i) {
    dataset.samples.push_back(samples[i]);
    plan.origins.push_back(origins[i]);
    const auto& segment = samples[i].segments.front();
    const auto end = get_block_length(dataset, segment);
    const bool is_last =
        i + 1 == samples.size() || samples[i + 1].segments.front().source_index != segment.source_index;
    if (!is_last || segment.time_points.end == end) continue;
    dataset.samples.emplace_back(samples[i]).segments.front().time_points = {end - segment.time_points.size(), end};
    plan.origins.push_back(origins[i]);
  }
}

std::vector<TargetValues> read_target_values(const AnalysisContext& context, const DataParameters& data,
                                             const SamplePlan& plan) {
  const auto& dataset = plan.dataset;
  const auto channel_index = find_target_channel(context, dataset.channel_names);
  const auto horizon = dataset.segment_options.forecast_horizon;
  std::vector<TargetValues> values;
  values.reserve(dataset.samples.size());
  std::optional<RecordingReader> reader;
  Signal block_signal;
  const Segment* previous_segment = nullptr;
  for (const auto& sample : dataset.samples) {
    const auto& segment = sample.segments.front();
    const auto& source = dataset.sources[segment.source_index];
    const bool is_new_source = previous_segment == nullptr || previous_segment->source_index != segment.source_index;
    if (is_new_source) {
      const auto& recording = open_recording(context, data, plan.source_rows[segment.source_index]);
      if (source.rate_hz != dataset.preprocessing.rate_hz) {
        throw InputError(recording.file.string(),
                         fmt::format("has {:g} Hz, but the forecast needs {:g} Hz, and resampling would mix later "
                                     "values into each window",
                                     source.rate_hz, dataset.preprocessing.rate_hz));
      }
      reader.emplace(recording.file, recording.options);
    }
    if (is_new_source || previous_segment->block_index != segment.block_index) {
      const auto block = source.continuous_blocks[segment.block_index];
      block_signal = reader->read({&source.channel_indices[channel_index], 1}, block.begin, block.size());
    }
    previous_segment = &segment;
    const auto series = block_signal.get_channel(0);
    const auto origin = segment.time_points.end - 1;
    values.push_back(
        {series[origin], origin + horizon < series.size() ? std::optional(series[origin + horizon]) : std::nullopt});
  }
  return values;
}

}  // namespace spikestudy
