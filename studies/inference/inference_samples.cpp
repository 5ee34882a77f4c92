#include "inference_samples.hpp"

#include <fmt/format.h>

#include "checks/manifest_checks.hpp"
#include "data/sample_plan.hpp"
#include "data/source_plan.hpp"
#include "forecasting/forecast_windows.hpp"
#include "row_selection.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

/// Returns the training settings, with the trained channels and sampling rate replacing the rules and files that
/// determined them. Filters on manifest columns are removed, because select_inference_rows() applies them.
AnalysisContext make_inference_context(const StoredClassifier& stored_classifier,
                                       const std::filesystem::path& manifest) {
  const auto& training_dataset = stored_classifier.classifier.get_training_dataset();
  auto context = stored_classifier.context;
  auto& analysis = context.analysis;
  auto& data = analysis.sections.data;
  context.input_cache = std::make_shared<InputCache>();
  context.manifest = &context.input_cache->load_manifest(manifest, data.read_options.encoding);

  for (const auto& [factor, level] : stored_classifier.subset_levels) analysis.where.push_back({factor, {level}});
  const auto is_manifest_filter = [&](const auto& filter) { return !data.is_event_factor(filter.first); };
  std::erase_if(analysis.where, is_manifest_filter);
  std::erase_if(analysis.exclude, is_manifest_filter);
  analysis.split_by.clear();

  context.trained_channels = stored_classifier.channels;
  analysis.sections.cube = {};
  data.positions.clear();
  data.trials_column.clear();
  if (analysis.horizon_s) {  // A forecast continues from the end of each new recording.
    data.to_s.reset();
    data.max_samples.reset();
  }
  data.bad_channels = BadChannelPolicy::reject;
  data.differing_channels = DifferingChannelPolicy::reject;
  if (data.kind == DataKind::fmri) {
    for (const auto& file : stored_classifier.files) {
      if (to_hex(file.sha256) == training_dataset.sources.front().options.mask) data.read_options.mask = file.path;
    }
    return context;
  }
  data.resample_hz = training_dataset.preprocessing.rate_hz;
  return context;
}

/// Appends a new level for each of `event_names` that is not one of the study's events.
void add_extra_events(AnalysisSettings& analysis, std::span<const std::string> event_names) {
  auto& events = analysis.sections.data.events;
  if (events.empty() && !event_names.empty())
    throw InputError("--events", "applies only to classifiers that were trained on events");
  for (const auto& event_name : event_names) {
    const auto has_event_name = [&](const auto& level) { return std::ranges::count(level.second, event_name) > 0; };
    if (std::ranges::any_of(events, has_event_name)) continue;
    get_or_insert(events, event_name).push_back(event_name);
    for (auto& filter : analysis.where) filter.second.push_back(event_name);
  }
}

/// Removes the events that no recording contains, because new recordings need only some of the study's events.
void drop_absent_events(AnalysisContext& context, const std::set<std::size_t>& rows,
                        std::span<const std::string> requested_events) {
  auto& data = context.analysis.sections.data;
  std::set<std::string> recorded_events;
  for (const auto row : rows) {
    for (const auto& annotation : open_recording(context, data, row).layout.annotations)
      recorded_events.insert(annotation.text);
  }
  const std::vector<std::string> known_names(recorded_events.begin(), recorded_events.end());
  for (const auto& event_name : requested_events) {
    if (recorded_events.contains(event_name)) continue;
    throw InputError("--events", fmt::format("no recording has an event \"{}\"; {}", event_name,
                                             format_suggestion(event_name, known_names)));
  }
  std::vector<std::string> expected_events;
  for (auto& level : data.events) {
    std::ranges::copy(level.second, std::back_inserter(expected_events));
    std::erase_if(level.second, [&](const std::string& event_name) { return !recorded_events.contains(event_name); });
  }
  if (expected_events.empty() || std::ranges::any_of(expected_events, [&](const auto& event_name) {
        return recorded_events.contains(event_name);
      }))
    return;
  throw InputError(context.get_manifest_table().get_path().string(),
                   fmt::format("its recordings have none of the events {}, but {}; to predict for those, use --events",
                               format_truncated_list(expected_events), format_truncated_list(known_names)));
}

/// Throws InputError with every recording that cannot be opened.
void open_inference_recordings(const AnalysisContext& context, const std::set<std::size_t>& rows) {
  check_required_cells(context, std::vector(rows.begin(), rows.end()));
  DiagnosticList diagnostics;
  for (const auto row : rows)
    diagnostics.catch_errors("", [&] { open_recording(context, context.analysis.sections.data, row); });
  diagnostics.throw_if_any();
}

bool has_target_values(const AnalysisContext& context, const std::set<std::size_t>& rows) {
  if (context.analysis.horizon_s) return false;
  if (context.analysis.sections.data.is_event_factor(context.analysis.target)) return true;
  const auto column = context.get_manifest_table().find_column(context.analysis.target);
  return column && std::ranges::none_of(
                       rows, [&](std::size_t row) { return context.get_manifest_table().is_missing(row, *column); });
}

/// Returns the recording conditions of `rows` that pass the filters on the event factor.
DataSubset select_inference_subset(const AnalysisContext& context, const std::set<std::size_t>& rows) {
  DiagnosticList diagnostics;
  DataSubset subset{.recording_conditions = select_recording_conditions(context, diagnostics)};
  diagnostics.throw_if_any();
  std::erase_if(subset.recording_conditions,
                [&](RecordingCondition recording_condition) { return !rows.contains(recording_condition.row); });
  return subset;
}

bool averages_across_recordings(const Dataset& dataset) {
  return std::ranges::any_of(dataset.samples, [](const Sample& sample) {
    return sample.segments.front().source_index != sample.segments.back().source_index;
  });
}

/// Crops the samples to the training length, and copies the training metadata. Returns a note if any sample was
/// cropped.
std::vector<std::string> conform_to_training_data(SamplePlan& plan, const Dataset& training_dataset,
                                                  const AnalysisContext& context) {
  auto& dataset = plan.dataset;
  const auto manifest = context.get_manifest_table().get_path().string();
  if (dataset.preprocessing.rate_hz != training_dataset.preprocessing.rate_hz) {
    throw InputError(manifest, fmt::format("its recordings have {} Hz, and the classifier was trained on {} Hz",
                                           dataset.preprocessing.rate_hz, training_dataset.preprocessing.rate_hz));
  }
  DiagnosticList diagnostics;
  const auto training_length = training_dataset.samples.front().segments.front().time_points.size();
  const auto to_seconds = [&](std::size_t count) {
    return static_cast<double>(count) / training_dataset.preprocessing.rate_hz;
  };
  std::size_t max_length = 0;
  for (std::size_t i = 0; i < dataset.samples.size(); ++i) {
    for (auto& segment : dataset.samples[i].segments) {
      max_length = std::max(max_length, segment.time_points.size());
      if (segment.time_points.size() < training_length) {
        diagnostics.add(context.get_manifest_table().format_location(plan.origins[i].recording_condition.row),
                        fmt::format("gives a sample of {:.6g} s, and the classifier was trained on {:.6g} s",
                                    to_seconds(segment.time_points.size()), to_seconds(training_length)));
      }
      segment.time_points.end = segment.time_points.begin + training_length;
    }
  }
  diagnostics.throw_if_any();
  dataset = {training_dataset.preprocessing, training_dataset.segment_options, training_dataset.channel_names,
             training_dataset.positions,     std::move(dataset.sources),       std::move(dataset.samples)};
  if (max_length == training_length) return {};
  return {fmt::format("Samples of {} last up to {:.6g} s. Only their first {:.6g} s were used, as in training.",
                      manifest, to_seconds(max_length), to_seconds(training_length))};
}

/// Upsampling does not restore the frequencies that the classifier was trained on, and spike trains depend on them.
void check_bandwidth(const SamplePlan& plan, const Dataset& training_dataset, const AnalysisContext& context) {
  const auto& preprocessing = training_dataset.preprocessing;
  const double trained_rate_hz = std::ranges::min(training_dataset.sources, {}, &Source::rate_hz).rate_hz;
  const double broadband_hz =
      preprocessing.filter.is_broadband() ? preprocessing.get_max_frequency_hz() : preprocessing.filter.high_hz;
  double required_hz = 0;
  for (const auto& [name, edges] : context.analysis.sections.bands) {
    required_hz = std::max(required_hz, edges.empty() ? std::min(broadband_hz, trained_rate_hz / 2) : edges.back());
  }
  DiagnosticList diagnostics;
  for (std::size_t i = 0; i < plan.origins.size(); ++i) {
    const double rate_hz = plan.dataset.sources[plan.dataset.samples[i].segments.front().source_index].rate_hz;
    if (rate_hz / 2 >= required_hz) continue;
    diagnostics.add(
        context.get_manifest_table().format_location(plan.origins[i].recording_condition.row),
        fmt::format("is sampled at {:g} Hz, but the classifier was trained on frequencies up to {:g} Hz; train it "
                    "with a data.resample_hz of {:g} or less",
                    rate_hz, required_hz, rate_hz));
  }
  diagnostics.throw_if_any();
}

}  // namespace

InferencePlan plan_inference_samples(const StoredClassifier& stored_classifier, const std::filesystem::path& manifest,
                                     std::span<const std::string> extra_events, SamplePurpose purpose) {
  const auto& training_dataset = stored_classifier.classifier.get_training_dataset();
  auto context = make_inference_context(stored_classifier, manifest);
  auto [rows, notes] =
      select_inference_rows(stored_classifier, context.get_manifest_table(), purpose == SamplePurpose::learning);
  open_inference_recordings(context, rows);
  const auto trained_event_count = context.analysis.sections.data.events.size();
  add_extra_events(context.analysis, extra_events);
  drop_absent_events(context, rows, extra_events);
  const auto& table = context.get_manifest_table();
  const auto& target = context.analysis.target;
  const bool is_labelled = has_target_values(context, rows);

  SampleGrouping grouping;
  if (is_labelled) grouping.separating_factors.emplace_back(context, target, "target");
  if (!is_labelled || !averages_across_recordings(training_dataset))
    grouping.separating_factors.emplace_back(context, "file", "target");
  DiagnosticList diagnostics;
  auto plan =
      plan_samples(context, context.analysis.sections, select_inference_subset(context, rows), grouping, diagnostics);
  diagnostics.throw_if_any();
  std::ranges::move(conform_to_training_data(plan, training_dataset, context), std::back_inserter(notes));
  check_bandwidth(plan, training_dataset, context);
  if (!plan.bad_segment_counts.empty())
    notes.emplace_back("Windows or epochs that overlap a span marked as bad have no prediction.");

  std::vector<TargetValues> target_values;
  if (context.analysis.horizon_s) {
    if (purpose == SamplePurpose::learning) {
      select_forecast_windows(context, context.analysis.sections.data, plan);
    } else {
      append_final_windows(plan);
    }
    target_values = read_target_values(context, context.analysis.sections.data, plan);
  }

  InferencePlan inference_plan{{std::move(plan.dataset), context.input_cache->list_files()}, {}, std::move(notes)};
  for (const auto& origin : plan.origins) {
    const auto row = origin.recording_condition.row;
    Cell true_target;
    if (is_labelled && stored_classifier.class_names.empty())
      true_target = table.get_number(row, table.get_column_index(target));
    const bool is_unknown = context.analysis.sections.data.is_event_factor(target) &&
                            origin.recording_condition.event_index >= trained_event_count;
    if (is_labelled && !stored_classifier.class_names.empty() && !is_unknown)
      true_target = grouping.separating_factors.front().get_level(origin.recording_condition);
    inference_plan.origins.push_back(
        {context.manifest->get_subject(row), table.get_text(row, table.get_column_index("file")), true_target});
  }
  for (std::size_t i = 0; i < target_values.size(); ++i) {
    inference_plan.origins[i].last_value = target_values[i].last_value;
    if (const auto future_value = target_values[i].future_value) inference_plan.origins[i].true_target = *future_value;
  }
  return inference_plan;
}

}  // namespace spikestudy
