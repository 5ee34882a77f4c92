#include "sample_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "channels/channel_placement.hpp"
#include "channels/map_sampling.hpp"
#include "channels/region_labelling.hpp"
#include "checks/data_checks.hpp"
#include "source_plan.hpp"
#include "spikestudy/signal/resample.hpp"

namespace spikestudy {
namespace {

std::vector<std::size_t> list_level_indices(std::span<const Factor> factors, RecordingCondition recording_condition) {
  std::vector<std::size_t> indices;
  for (const auto& factor : factors) indices.push_back(factor.get_level_index(recording_condition));
  return indices;
}

std::vector<std::string> list_level_names(std::span<const Factor> factors, RecordingCondition recording_condition) {
  std::vector<std::string> levels;
  for (const auto& factor : factors) levels.push_back(factor.get_level(recording_condition));
  return levels;
}

/// Numbers the subjects in the manifest's order, and the cells in the order of the factors' levels.
class CohortIndex {
 public:
  CohortIndex(const AnalysisContext& context, const DataSubset& subset, const SampleGrouping& grouping,
              DiagnosticList& diagnostics)
      : context_(context), grouping_(grouping), cohort_{subset.split_levels} {
    for (const auto& factor : grouping.between_factors) cohort_.between_factors.push_back(factor.get_name());
    for (const auto& factor : grouping.within_factors) cohort_.within_factors.push_back(factor.get_name());
    std::map<std::vector<std::size_t>, RecordingCondition> cells;
    for (const auto recording_condition : subset.recording_conditions) {
      diagnostics.catch_errors("", [&] {
        list_level_indices(grouping.separating_factors, recording_condition);
        cells.emplace(list_level_indices(grouping.within_factors, recording_condition), recording_condition);
        add_subject(recording_condition);
        recording_conditions_.push_back(recording_condition);
      });
    }
    for (const auto& [indices, recording_condition] : cells) {
      cell_indices_.emplace(indices, cell_indices_.size());
      cohort_.cells.push_back(list_level_names(grouping.within_factors, recording_condition));
    }
  }

  const Cohort& get_cohort() const { return cohort_; }
  /// Returns the subset's recording conditions that have a value for every factor.
  const std::vector<RecordingCondition>& get_recording_conditions() const { return recording_conditions_; }
  std::size_t get_subject_index(RecordingCondition recording_condition) const {
    return subject_indices_.at(context_.manifest->get_subject(recording_condition.row));
  }
  std::size_t get_cell_index(RecordingCondition recording_condition) const {
    return cell_indices_.at(list_level_indices(grouping_.within_factors, recording_condition));
  }

 private:
  void add_subject(RecordingCondition recording_condition) {
    const auto& name = context_.manifest->get_subject(recording_condition.row);
    const auto levels = list_level_names(grouping_.between_factors, recording_condition);
    const auto [match, is_new] = subject_indices_.emplace(name, subject_indices_.size());
    if (is_new) cohort_.subjects.push_back({name, levels});
    const auto& previous_levels = cohort_.subjects[match->second].levels;
    for (std::size_t i = 0; i < levels.size(); ++i) {
      if (levels[i] == previous_levels[i]) continue;
      throw InputError(
          context_.get_manifest_table().format_location(recording_condition.row),
          fmt::format(R"(subject "{}" has {} "{}" here and "{}" elsewhere, but it is a between-subjects factor)", name,
                      cohort_.between_factors[i], levels[i], previous_levels[i]));
    }
  }

  const AnalysisContext& context_;
  const SampleGrouping& grouping_;
  Cohort cohort_;
  std::vector<RecordingCondition> recording_conditions_;
  std::map<std::string, std::size_t> subject_indices_;
  std::map<std::vector<std::size_t>, std::size_t> cell_indices_;
};

void gather_samples(SamplePlan& plan, const SourcePlan& source_plan, const CohortIndex& cohort_index,
                    const SampleGrouping& grouping, bool should_average) {
  std::map<std::size_t, std::set<std::size_t>> events_by_row;
  for (const auto recording_condition : cohort_index.get_recording_conditions())
    events_by_row[recording_condition.row].insert(recording_condition.event_index);
  std::map<std::tuple<std::size_t, std::size_t, std::size_t, std::vector<std::size_t>>, std::size_t> average_indices;
  auto& samples = plan.dataset.samples;
  for (const auto& [row, event_indices] : events_by_row) {
    const auto match = source_plan.rows.find(row);
    if (match == source_plan.rows.end()) {
      for (const auto event_index : event_indices) {
        const RecordingCondition recording_condition{row, event_index};
        plan.conditions_by_cell.emplace(std::pair(cohort_index.get_subject_index(recording_condition),
                                                  cohort_index.get_cell_index(recording_condition)),
                                        recording_condition);
      }
      continue;
    }

    for (const auto& [event_index, count] : match->second.bad_segment_counts) {
      if (!event_indices.contains(event_index)) continue;
      const RecordingCondition recording_condition{row, event_index};
      plan.bad_segment_counts[cohort_index.get_subject_index(recording_condition)].push_back(
          {match->second.source.sha256, cohort_index.get_cell_index(recording_condition), count});
    }
    bool is_used = false;
    for (auto [segment, event_index, trial_id] : match->second.segments) {
      if (!event_indices.contains(event_index)) continue;
      const RecordingCondition recording_condition{row, event_index};
      const Sample sample{cohort_index.get_subject_index(recording_condition),
                          cohort_index.get_cell_index(recording_condition)};
      plan.conditions_by_cell.emplace(std::pair(sample.subject_index, sample.cell_index), recording_condition);
      auto sample_index = samples.size();
      if (should_average) {
        sample_index = average_indices
                           .try_emplace({sample.subject_index, sample.cell_index, event_index,
                                         list_level_indices(grouping.separating_factors, recording_condition)},
                                        sample_index)
                           .first->second;
      }
      if (sample_index == samples.size()) {
        samples.push_back(sample);
        plan.origins.push_back({recording_condition, trial_id});
      }
      segment.source_index = plan.dataset.sources.size();
      samples[sample_index].segments.push_back(segment);
      is_used = true;
    }
    if (!is_used) continue;
    plan.dataset.sources.push_back(match->second.source);
    plan.source_rows.push_back(row);
  }
}

void add_run_numbers(SamplePlan& plan, const TextTable& manifest) {
  std::map<std::size_t, std::optional<double>> numbers_by_row;
  for (auto& origin : plan.origins) {
    const auto [entry, is_new] = numbers_by_row.try_emplace(origin.recording_condition.row);
    auto& run_number = entry->second;
    // The analysis may not use this column, so a non-numeric value or a duplicate column is not an error.
    const auto read_number = [&] {
      if (const auto column = manifest.find_column("run"))
        run_number = manifest.get_optional_number(origin.recording_condition.row, *column);
    };
    if (is_new) DiagnosticList().catch_errors("", read_number);
    origin.run_number = run_number;
  }
}

/// The cube's state is reset for each sample, so many short samples train it differently from a few long ones. If
/// breaks or bad spans divide any recording into blocks of unequal length, all samples are therefore split into equal
/// windows.
void split_unequal_blocks(SamplePlan& plan) {
  constexpr double window_s = 1;
  constexpr std::int64_t min_window_length = 8;
  auto& dataset = plan.dataset;
  const auto get_length = [](const Sample& sample) { return sample.segments.front().time_points.size(); };
  const auto [min_length, max_length] = std::ranges::minmax(dataset.samples | std::views::transform(get_length));
  if (dataset.samples.size() == dataset.sources.size() || min_length == max_length) return;
  const auto length = std::min<std::size_t>(
      std::max(to_time_point_count(window_s, dataset.preprocessing.rate_hz), min_window_length), min_length);
  const auto block_samples = std::exchange(dataset.samples, {});
  const auto origins = std::exchange(plan.origins, {});
  for (std::size_t i = 0; i < block_samples.size(); ++i) {
    const auto time_points = block_samples[i].segments.front().time_points;
    for (auto begin = time_points.begin; begin + length <= time_points.end; begin += length) {
      dataset.samples.emplace_back(block_samples[i]).segments.front().time_points = {begin, begin + length};
      plan.origins.push_back(origins[i]);
    }
  }
  const auto length_s = fmt::format("{:.4g}", static_cast<double>(length) / dataset.preprocessing.rate_hz);
  get_or_insert(plan.decisions, "window_s").push_back(length_s);
  plan.notes.push_back(make_note("segments_windowed",
                                 "The continuous segments differ in length, so they were cut into windows of {} s.",
                                 length_s));
}

/// Crops all samples to the shortest if `should_crop` is true. Returns the length of the shortest sample.
std::size_t equalize_sample_lengths(SamplePlan& plan, bool should_crop) {
  auto min_length = std::numeric_limits<std::size_t>::max();
  std::size_t max_length = 0;
  for (const auto& sample : plan.dataset.samples) {
    for (const auto& segment : sample.segments) {
      min_length = std::min(min_length, segment.time_points.size());
      max_length = std::max(max_length, segment.time_points.size());
    }
  }
  if (min_length == max_length) return min_length;
  const auto to_seconds = [&](std::size_t time_point_count) {
    return static_cast<double>(time_point_count) / plan.dataset.preprocessing.rate_hz;
  };
  if (!should_crop) return min_length;
  plan.notes.push_back(make_note("samples_cropped",
                                 "Samples last from {:.4g} to {:.4g} s, so all were cropped to the shortest.",
                                 to_seconds(min_length), to_seconds(max_length)));
  for (auto& sample : plan.dataset.samples) {
    for (auto& segment : sample.segments) segment.time_points.end = segment.time_points.begin + min_length;
  }
  return min_length;
}

/// Removes the high-pass filter from `plan` if no continuous block is long enough for it, so that the stored settings
/// match the processing. Returns whether every sample is high-pass filtered.
bool resolve_high_pass(SamplePlan& plan) {
  auto& dataset = plan.dataset;
  auto& preprocessing = dataset.preprocessing;
  if (preprocessing.filter.low_hz == 0) return false;
  std::set<std::pair<std::size_t, std::size_t>> used_blocks;
  for (const auto& sample : dataset.samples) {
    for (const auto& segment : sample.segments) used_blocks.emplace(segment.source_index, segment.block_index);
  }
  const std::size_t short_block_count = std::ranges::count_if(used_blocks, [&](const auto& block_id) {
    const auto& source = dataset.sources[block_id.first];
    const auto factor = find_resample_factor(source.rate_hz, preprocessing.rate_hz);
    return !preprocessing.should_apply_high_pass(
        factor.get_output_length(source.continuous_blocks[block_id.second].size()));
  });
  if (short_block_count == 0) return true;
  plan.notes.push_back(make_note(
      "high_pass_skipped",
      "{} of {} continuous segments last under {:.4g} s, too short for the high-pass, and were only low-passed.",
      short_block_count, used_blocks.size(), 1 / preprocessing.filter.low_hz));
  if (short_block_count == used_blocks.size()) preprocessing.filter.low_hz = 0;
  return false;
}

/// Without a high-pass filter or a pre-stimulus interval, an ERP would keep the amplifier's offset, which identifies
/// its recording. The start of the sample, before the cortex responds, then serves as the baseline period.
/// It is at most a tenth of the sample, as short samples are for early components.
void add_early_baseline_period(SamplePlan& plan, std::size_t sample_length) {
  constexpr double baseline_s = 0.05;
  const double rate_hz = plan.dataset.preprocessing.rate_hz;
  const auto length =
      std::max<std::size_t>(std::min<std::size_t>(to_time_point_count(baseline_s, rate_hz), sample_length / 10), 1);
  plan.dataset.segment_options.baseline_period = {0, length};
  plan.notes.push_back(
      make_note("post_stimulus_baseline",
                "The samples have no pre-stimulus interval, so the mean of their first {:.3g} s was subtracted to "
                "remove offsets.",
                static_cast<double>(length) / rate_hz));
}

/// Returns whether the subjects' cells have different numbers of time points before any sample is rejected by
/// amplitude.
bool has_unequal_cells(const Dataset& dataset) {
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> lengths;
  for (const auto& sample : dataset.samples)
    lengths[{sample.subject_index, sample.cell_index}] += sample.segments.front().time_points.size();
  return std::ranges::any_of(lengths, [&](const auto& entry) { return entry.second != lengths.begin()->second; });
}

/// The cube's weights depend on how much signal it is trained on, so by default every model gets the same amount.
void plan_equalization(SamplePlan& plan, const DataParameters& data, bool is_connectivity) {
  const bool can_cells_differ = is_connectivity && (data.reject_uv || has_unequal_cells(plan.dataset));
  plan.equalizes_cells = can_cells_differ && data.equal_trials;
  if (plan.equalizes_cells && !*data.average) get_or_insert(plan.decisions, "equalized").emplace_back("cell_length");
  if (plan.dataset.segment_options.equalizes_trials)
    get_or_insert(plan.decisions, "equalized").emplace_back("trial_count");
  if (!data.equal_trials && (can_cells_differ || *data.average)) {
    plan.notes.push_back(make_note(
        "unequal_trials",
        "data.equal_trials is false, so cells can differ in their amount of data, which can cause spurious effects."));
  }
}

}  // namespace

SamplePlan plan_samples(const AnalysisContext& context, const Sections& sections, const DataSubset& subset,
                        const SampleGrouping& grouping, DiagnosticList& diagnostics) {
  const auto& data = sections.data;
  DiagnosticList local_diagnostics;
  const CohortIndex cohort_index(context, subset, grouping, local_diagnostics);
  const auto source_plan = plan_sources(context, data, subset, local_diagnostics);
  SamplePlan plan{
      .cohort = cohort_index.get_cohort(), .min_rate_hz = source_plan.min_rate_hz, .notes = source_plan.notes};
  plan.dataset.preprocessing = source_plan.preprocessing;
  gather_samples(plan, source_plan, cohort_index, grouping, *data.average);
  if (plan.cohort.subjects.size() == 1) add_run_numbers(plan, context.get_manifest_table());
  local_diagnostics.catch_errors("", [&] {
    plan.neuron_layout = make_neuron_layout(context, sections.cube);
    set_map_scores(plan, context, sections.cube);
  });
  if (!plan.dataset.samples.empty()) {
    const bool is_connectivity = !context.analysis.type->is_prediction;
    const bool has_trials = data.uses_epochs() || data.kind == DataKind::erp;
    if (is_connectivity && !has_trials && data.equal_trials) split_unequal_blocks(plan);
    const auto min_length = equalize_sample_lengths(
        plan, grouping.crops_to_shortest || *data.average || (is_connectivity && has_trials && data.equal_trials));
    local_diagnostics.catch_errors("", [&] {
      plan.dataset.segment_options =
          make_segment_options(context, data, plan.dataset.preprocessing.rate_hz, min_length);
    });
    const bool is_high_passed = resolve_high_pass(plan);
    if (data.kind == DataKind::erp && !is_high_passed && !data.baseline_s &&
        plan.dataset.segment_options.baseline_period.size() == 0) {
      add_early_baseline_period(plan, min_length);
    }
    plan_equalization(plan, data, is_connectivity);
  }
  if (const auto bandwidth_hz = plan.dataset.preprocessing.bandwidth_hz) {
    get_or_insert(plan.decisions, "bandwidth_hz").push_back(fmt::format("{:g}", *bandwidth_hz));
  }
  if (source_plan.has_bad_spans) get_or_insert(plan.decisions, "bad_spans").emplace_back("removed");

  set_channel_positions(plan, source_plan, sections.cube);
  local_diagnostics.catch_errors("", [&] { set_region_labels(plan, context, sections, source_plan.voxel_space); });
  plan.is_complete = local_diagnostics.get_all().empty();
  diagnostics.catch_errors("", [&] { local_diagnostics.throw_if_any(); });
  return plan;
}

Dataset select_subjects(const Dataset& dataset, std::span<const std::size_t> subject_indices) {
  Dataset subset{dataset.preprocessing, dataset.segment_options, dataset.channel_names, dataset.positions};
  std::map<std::size_t, std::size_t> source_indices;
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> sample_counts;
  std::vector<std::pair<std::size_t, const Sample*>> samples_by_round;
  const auto find_subject = [&](const Sample& sample) {
    return std::ranges::find(subject_indices, sample.subject_index);
  };
  for (const auto& sample : dataset.samples) {
    if (find_subject(sample) == subject_indices.end()) continue;
    for (const auto& segment : sample.segments) {
      if (source_indices.try_emplace(segment.source_index, source_indices.size()).second)
        subset.sources.push_back(dataset.sources[segment.source_index]);
    }
    samples_by_round.emplace_back(sample_counts[{sample.subject_index, sample.cell_index}]++, &sample);
  }
  std::ranges::sort(samples_by_round);
  subset.samples.reserve(samples_by_round.size());
  for (const auto& entry : samples_by_round) {
    auto& sample = subset.samples.emplace_back(*entry.second);
    sample.subject_index = find_subject(sample) - subject_indices.begin();
    for (auto& segment : sample.segments) segment.source_index = source_indices.at(segment.source_index);
  }
  return subset;
}

}  // namespace spikestudy
