#include "source_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "channels/channel_selection.hpp"
#include "checks/amplitude_checks.hpp"
#include "checks/data_checks.hpp"
#include "checks/manifest_checks.hpp"
#include "checks/reader_checks.hpp"
#include "spikestudy/common/text.hpp"
#include "unselected_recordings.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t max_analysis_segment_count = 2'000'000;

/// A duplicate recording would be counted twice, and could be in both the training and the test set.
void check_not_duplicate(const AnalysisContext& context, std::size_t row, const Recording& recording,
                         const RecordingsByRow& previous_recordings) {
  for (const auto& [other_row, other_recording] : previous_recordings) {
    if (!recording.has_same_values(*other_recording)) continue;
    const auto& subject = context.manifest->get_subject(other_row);
    throw InputError(
        context.get_manifest_table().format_location(row),
        fmt::format("{} has the same content as the file on line {}{}; list each recording once",
                    recording.file.string(), context.get_manifest_table().get_line_number(other_row),
                    subject == context.manifest->get_subject(row) ? "" : fmt::format(", of subject \"{}\"", subject)));
  }
}

RecordingsByRow open_recordings(const AnalysisContext& context, const DataParameters& data, const DataSubset& subset,
                                DiagnosticList& diagnostics) {
  std::set<std::size_t> rows;
  for (const auto recording_condition : subset.recording_conditions) rows.insert(recording_condition.row);
  RecordingsByRow recordings;
  std::map<Hash, RecordingsByRow> recordings_by_hash;
  for (const auto row : rows) {
    diagnostics.catch_errors("", [&] {
      const auto& recording = open_recording(context, data, row);
      auto& candidate_duplicates = recordings_by_hash[recording.leading_values_hash];
      check_not_duplicate(context, row, recording, candidate_duplicates);
      candidate_duplicates.emplace(row, &recording);
      if (recording.layout.is_fmri && data.kind != DataKind::fmri) {
        throw InputError(recording.file.string(),
                         fmt::format("is fMRI, but data.kind is {}", get_enum_name(*data.kind)));
      }
      recordings.emplace(row, &recording);
    });
  }
  return recordings;
}

void check_events(const AnalysisContext& context, const DataParameters& data, const DataSubset& subset,
                  const RecordingsByRow& recordings, DiagnosticList& diagnostics) {
  std::set<std::string> recorded_events;
  for (const auto& entry : recordings) {
    for (const auto& annotation : entry.second->layout.annotations) recorded_events.insert(annotation.text);
  }
  const std::vector<std::string> known_names(recorded_events.begin(), recorded_events.end());
  for (std::size_t event_index = 0; event_index < data.events.size(); ++event_index) {
    if (std::ranges::find(subset.recording_conditions, event_index, &RecordingCondition::event_index) ==
        subset.recording_conditions.end())
      continue;
    const auto& event_names = data.events[event_index].second;
    const bool has_level = std::ranges::any_of(
        event_names, [&](const std::string& event_name) { return recorded_events.contains(event_name); });
    for (const auto& event_name : event_names) {
      if (recorded_events.contains(event_name)) continue;
      if (has_level && get_manifest_inventory(context, data).event_names.contains(event_name)) continue;
      diagnostics.add(context.format_location("data.events"),
                      fmt::format("{}no recording has an event \"{}\"; {}", subset.format_prefix(), event_name,
                                  format_suggestion(event_name, known_names)));
    }
  }
}

/// Returns the sampling rate of the cube's input, and sets `plan.min_rate_hz`.
double resolve_sampling_rate(SourcePlan& plan, const DataParameters& data, const RecordingsByRow& recordings,
                             DiagnosticList& diagnostics) {
  const auto& [first_row, first_row_plan] = *plan.rows.begin();
  const double rate_hz = data.resample_hz.value_or(first_row_plan.source.rate_hz);
  plan.min_rate_hz = rate_hz;
  std::set<double> rates;
  for (const auto& [row, row_plan] : plan.rows) {
    rates.insert(row_plan.source.rate_hz);
    plan.min_rate_hz = std::min(*plan.min_rate_hz, row_plan.source.rate_hz);
    if (data.resample_hz || row_plan.source.rate_hz == rate_hz) continue;
    diagnostics.add(recordings.at(row)->file.string(),
                    fmt::format("has {} Hz, but {} has {} Hz; set data.resample_hz", row_plan.source.rate_hz,
                                recordings.at(first_row)->file.string(), rate_hz));
  }
  if (data.resample_hz && rates.size() > 1) {
    plan.notes.push_back(make_note("resampled", "Recordings of {:g} Hz were all resampled to {:g} Hz.",
                                   fmt::join(rates, ", "), rate_hz));
  }
  return rate_hz;
}

/// A recording contains no frequency above half its sampling rate, and anti-aliasing filters attenuate well below that.
/// Spike trains are sensitive to the highest frequencies, so recordings with different rates are limited to their
/// common bandwidth.
void equalize_bandwidth(SourcePlan& plan) {
  constexpr double usable_fraction = 0.4;
  const auto [min_rate_hz, max_rate_hz] = std::ranges::minmax(
      plan.rows | std::views::transform([](const auto& entry) { return entry.second.source.rate_hz; }));
  const double cutoff_hz = usable_fraction * min_rate_hz;
  if (min_rate_hz == max_rate_hz || cutoff_hz >= plan.preprocessing.rate_hz / 2) return;
  plan.preprocessing.bandwidth_hz = cutoff_hz;
  plan.notes.push_back(make_note("bandwidth_limited",
                                 "All recordings were low-passed at {:g} Hz, so that they have the same bandwidth.",
                                 cutoff_hz));
}

[[noreturn]] void throw_no_sample_error(const RecordingSegments& recording_segments, const DataParameters& data,
                                        double duration_s) {
  const auto* const sample_name = data.events.empty() ? "window" : "epoch";
  if (!recording_segments.bad_segment_counts.empty()) {
    throw InputError("", fmt::format("every {} overlaps a span that is marked as bad; exclude the recording with "
                                     "\"exclude\", or set a shorter data.{}",
                                     sample_name, data.events.empty() ? "window_s" : "window_s or data.epoch_s"));
  }
  throw InputError("", fmt::format("lasts {:.6g} s and gives no whole {}; check data.{}, data.from_s and data.to_s",
                                   duration_s, sample_name, data.events.empty() ? "window_s" : "events, data.epoch_s"));
}

void segment_recordings(SourcePlan& plan, const DataParameters& data, const RecordingsByRow& recordings,
                        bool is_prediction, DiagnosticList& diagnostics) {
  std::size_t incomplete_epoch_count = 0;
  std::size_t total_segment_count = 0;
  std::size_t marked_recording_count = 0;
  std::size_t short_block_count = 0;
  for (auto entry = plan.rows.begin(); entry != plan.rows.end();) {
    const auto& recording = *recordings.at(entry->first);
    auto& row_plan = entry->second;
    const bool is_segmented = diagnostics.catch_errors(recording.file.string(), [&] {
      auto recording_segments = segment_recording(
          recording, row_plan.source, data,
          {plan.preprocessing.rate_hz, max_analysis_segment_count + 1 - total_segment_count, is_prediction});
      if (recording_segments.segments.empty()) {
        const auto time_point_count =
            static_cast<double>(recording.layout.channels[row_plan.source.channel_indices.front()].time_point_count);
        throw_no_sample_error(recording_segments, data, time_point_count / row_plan.source.rate_hz);
      }
      row_plan.bad_segment_counts = std::move(recording_segments.bad_segment_counts);
      row_plan.source.continuous_blocks = std::move(recording_segments.continuous_blocks);
      row_plan.segments = std::move(recording_segments.segments);
      incomplete_epoch_count += recording_segments.incomplete_epoch_count;
      short_block_count += recording_segments.short_block_count;
    });
    total_segment_count += row_plan.segments.size();
    if (!recording.layout.bad_spans.empty()) ++marked_recording_count;
    if (total_segment_count > max_analysis_segment_count) {
      diagnostics.add(recording.file.string(),
                      fmt::format("makes the analysis exceed the limit of {} windows or epochs; increase data.window_s "
                                  "or data.step_s, or set data.max_samples",
                                  max_analysis_segment_count));
      return plan.rows.clear();
    }
    entry = is_segmented ? std::next(entry) : plan.rows.erase(entry);
  }
  plan.has_bad_spans = marked_recording_count > 0;
  if (plan.has_bad_spans) {
    plan.preprocessing.mirrors_segments = true;
    plan.notes.push_back(
        make_note("bad_spans", "{} of {} recordings have spans that are marked as bad. No filter or sample uses them.",
                  marked_recording_count, recordings.size()));
  }
  if (short_block_count > 0) {
    plan.notes.push_back(make_note("short_segments_excluded",
                                   "{} continuous segments are too short to be a sample and were excluded.",
                                   short_block_count));
  }
  if (incomplete_epoch_count > 0) {
    plan.notes.push_back(
        make_note("incomplete_epochs_excluded",
                  "{} epochs extend past an end or a break of their recording, or are truncated, and were excluded.",
                  incomplete_epoch_count));
  }
}

}  // namespace

const Recording& open_recording(const AnalysisContext& context, const DataParameters& data, std::size_t row) {
  auto options = data.read_options;
  options.is_series = data.kind == DataKind::series;
  if (!options.mask.empty()) options.mask = context.study_file->resolve_path(options.mask);
  EventOptions event_options{.uses_durations = data.epoch_s.empty()};
  for (const auto& level : data.events)
    event_options.names.insert(event_options.names.end(), level.second.begin(), level.second.end());
  try {
    return context.input_cache->load_recording(*context.manifest, row, options, data.from_s, data.to_s,
                                               std::move(event_options));
  } catch (const InputError& error) {
    auto diagnostics = error.get_diagnostics();
    // A single diagnostic covers all files, because one key fixes all of them.
    if (diagnostics.front().message == missing_rate_message) {
      throw InputError(context.format_location("data.rate_hz"),
                       "is needed, as CSV and TSV recordings do not state their sampling rate");
    }
    for (auto& diagnostic : diagnostics)
      diagnostic.message += fmt::format(" (listed in {})", context.get_manifest_table().format_location(row));
    throw InputError(diagnostics);
  }
}

SourcePlan plan_sources(const AnalysisContext& context, const DataParameters& data, const DataSubset& subset,
                        DiagnosticList& diagnostics) {
  SourcePlan plan{.min_rate_hz = data.resample_hz};
  const auto recordings = open_recordings(context, data, subset, diagnostics);
  if (recordings.empty()) return plan;
  check_events(context, data, subset, recordings, diagnostics);
  diagnostics.catch_errors("", [&] {
    const ChannelSelection channel_selection(context, data, recordings, diagnostics);
    for (const auto& [row, source] : channel_selection.get_sources()) plan.rows.emplace(row, SourcePlan::Row{source});
    plan.channels = channel_selection.get_channels();
    plan.unplaced_channels = channel_selection.list_unplaced_channels();
    plan.voxel_space = channel_selection.get_voxel_space();
    plan.notes = channel_selection.get_notes();
  });
  if (plan.rows.empty()) return plan;
  for (const auto& [row, row_plan] : plan.rows)
    check_channel_statuses(*recordings.at(row), row_plan.source, diagnostics);
  check_reference(context, data, plan.rows.begin()->second.source, diagnostics);
  check_amplitudes(context, data, recordings, plan, diagnostics);
  add_reader_notes(recordings, plan.notes);

  const double rate_hz = resolve_sampling_rate(plan, data, recordings, diagnostics);
  const auto set_preprocessing = [&] {
    plan.preprocessing = make_preprocessing(context, data, rate_hz, *plan.min_rate_hz);
  };
  if (check_data_keys(context, data, diagnostics) && diagnostics.catch_errors("", set_preprocessing)) {
    equalize_bandwidth(plan);
    segment_recordings(plan, data, recordings, context.analysis.type->is_prediction, diagnostics);
  } else {
    plan.rows.clear();
  }
  return plan;
}

}  // namespace spikestudy
