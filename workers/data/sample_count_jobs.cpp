#include "spikestudy/workers/sample_count_jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "encoding/sample_encoder.hpp"
#include "runtime/job_kind.hpp"
#include "runtime/table_writer.hpp"
#include "spikestudy/features/features.hpp"
#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {
namespace {

/// The counts of the windows or epochs that one recording contributes to one cell.
struct RecordingCounts {
  std::string recording_sha256;
  std::size_t cell_index = 0;
  std::size_t retained_count = 0;
  std::size_t rejected_count = 0;     ///< Rejected by amplitude.
  std::size_t bad_segment_count = 0;  ///< Rejected for overlapping a span that is marked as bad.
  double variance_sum = 0;            ///< The sum over the retained segments of their mean channel variance.
  bool has_amplitude = true;          ///< False for a series, whose variables have different units.

  double compute_rms() const {
    return has_amplitude ? std::sqrt(variance_sum / static_cast<double>(retained_count)) : undefined_value;
  }
  Fields fields() {
    return {{"recording", recording_sha256},
            {"cell", cell_index},
            {"kept", retained_count},
            {"rejected", rejected_count},
            {"marked", bad_segment_count},
            {"variance", variance_sum},
            {"has_amplitude", has_amplitude, {}, {}, true}};
  }
};

struct SubjectSampleCounts {
  std::vector<RecordingCounts> recordings;
  std::optional<std::size_t> min_trial_count;
  std::optional<std::size_t> min_cell_length;  ///< In time points.
  double rate_hz = 0;

  Fields fields() {
    return {{"contributions", recordings},
            {"fewest_trials", min_trial_count},
            {"min_cell_length", min_cell_length},
            {"rate_hz", rate_hz}};
  }
};

Result run_sample_count(const Task& task, WorkerCache& cache) {
  const SampleSet sample_set(cache, read_documents<TypedDocument<Dataset>>(task), {});
  const auto& dataset = sample_set.get_dataset();
  const auto channel_count = dataset.channel_names.size();
  std::map<std::pair<std::size_t, std::size_t>, RecordingCounts> counts_by_source_and_cell;
  for (std::size_t i = 0; i < dataset.samples.size(); ++i) {
    const auto cell_index = dataset.samples[i].cell_index;
    for (const auto& segment : dataset.samples[i].segments) {
      const RecordingCounts zero_counts{dataset.sources[segment.source_index].sha256, cell_index};
      ++counts_by_source_and_cell.try_emplace({segment.source_index, cell_index}, zero_counts)
            .first->second.rejected_count;
    }
    for (const auto& segment : sample_set.get_segments(i)) {
      auto& counts = counts_by_source_and_cell.at({segment.source_index, cell_index});
      --counts.rejected_count;
      ++counts.retained_count;
      counts.has_amplitude = dataset.preprocessing.kind != DataKind::series;
      for (std::size_t c = 0; c < channel_count && counts.has_amplitude; ++c) {
        counts.variance_sum +=
            compute_signal_variance(sample_set.get_values(segment, c)) / static_cast<double>(channel_count);
      }
    }
  }

  const auto parameters = parse_json<SampleCountParameters>(task.parameters);
  SubjectSampleCounts subject_counts{.rate_hz = dataset.preprocessing.rate_hz};
  for (const auto& entry : counts_by_source_and_cell) subject_counts.recordings.push_back(entry.second);
  for (const auto& bad_segments : parameters.bad_segment_counts) {
    auto match = std::ranges::find_if(subject_counts.recordings, [&](const RecordingCounts& counts) {
      return counts.recording_sha256 == bad_segments.recording_sha256 && counts.cell_index == bad_segments.cell_index;
    });
    if (match == subject_counts.recordings.end())
      match = subject_counts.recordings.insert(match, {bad_segments.recording_sha256, bad_segments.cell_index});
    match->bad_segment_count += bad_segments.count;
  }
  if (parameters.equalizes_cells) subject_counts.min_cell_length = sample_set.get_min_cell_length();
  if (dataset.segment_options.equalizes_trials && !sample_set.get_retained_indices().empty()) {
    subject_counts.min_trial_count = sample_set.get_min_trial_count(sample_set.get_retained_indices());
  }
  return {serialize_json(subject_counts)};
}

/// Returns the element with the smallest value of `member`. An element without a value is returned only if none has
/// one.
std::span<const SubjectSampleCounts>::iterator find_min_counts(
    std::span<const SubjectSampleCounts> cohort_counts, std::optional<std::size_t> SubjectSampleCounts::* member) {
  return std::ranges::min_element(cohort_counts, {}, [&](const SubjectSampleCounts& subject_counts) {
    return (subject_counts.*member).value_or(std::numeric_limits<std::size_t>::max());
  });
}

Result run_trial_count(const Task& task, WorkerCache& /*cache*/) {
  const auto cohort_counts = parse_inputs<SubjectSampleCounts>(task);
  return {serialize_json(Calibration{
      .trial_count = find_min_counts(cohort_counts, &SubjectSampleCounts::min_trial_count)->min_trial_count,
      .cell_length = find_min_counts(cohort_counts, &SubjectSampleCounts::min_cell_length)->min_cell_length})};
}

void add_equalization_note(TableWriter& tables, const Cohort& cohort,
                           std::span<const SubjectSampleCounts> cohort_counts) {
  if (const auto trial_count = find_min_counts(cohort_counts, &SubjectSampleCounts::min_trial_count)->min_trial_count) {
    tables.add_note(make_note("equal_trial_counts",
                              "All averages use the same number of trials, which is the minimum over all cells: {}.",
                              *trial_count));
  } else if (const auto shortest_subject = find_min_counts(cohort_counts, &SubjectSampleCounts::min_cell_length);
             shortest_subject->min_cell_length) {
    tables.add_note(make_note("equal_cell_lengths",
                              "Each subject's models are trained on {:.6g} s of signal, which is the length of the "
                              "shortest cell (subject {}).",
                              static_cast<double>(*shortest_subject->min_cell_length) / shortest_subject->rate_hz,
                              cohort.subjects[shortest_subject - cohort_counts.begin()].name));
  }
}

/// Classifies a log amplitude as an outlier if it deviates from the median by more than 3.5 robust SDs (Iglewicz and
/// Hoaglin 1993) and by more than a factor of two.
struct OutlierRule {
  double log_median;
  double max_deviation;

  explicit OutlierRule(std::span<const SubjectSampleCounts> cohort_counts) {
    std::vector<double> log_amplitudes;
    for (const auto& subject_counts : cohort_counts) {
      for (const auto& counts : subject_counts.recordings) {
        if (counts.variance_sum > 0) log_amplitudes.push_back(std::log(counts.compute_rms()));
      }
    }
    log_median = compute_descriptives(log_amplitudes).median;
    for (double& value : log_amplitudes) value = std::abs(value - log_median);
    max_deviation = std::max(3.5 * 1.4826 * compute_descriptives(log_amplitudes).median, std::log(2.0));
  }
  bool is_outlier(double rms) const { return std::abs(std::log(rms) - log_median) > max_deviation; }
};

Result run_sample_count_tables(const Task& task, WorkerCache& /*cache*/) {
  const auto cohort = read_documents<TypedDocument<Cohort>>(task).parse_text();
  const auto cohort_counts = parse_inputs<SubjectSampleCounts>(task);
  const OutlierRule outlier_rule(cohort_counts);
  TableWriter tables(cohort);
  for (const auto& note : parse_json<std::vector<Note>>(task.parameters)) tables.add_note(note);
  std::size_t retained_count = 0;
  std::size_t rejected_count = 0;
  std::size_t bad_segment_count = 0;
  for (std::size_t subject_index = 0; subject_index < cohort_counts.size(); ++subject_index) {
    for (const auto& counts : cohort_counts[subject_index].recordings) {
      const auto key_columns = make_subject_record(cohort, subject_index, counts.cell_index);
      const bool is_outlier = outlier_rule.is_outlier(counts.compute_rms());
      tables.add_row("sample_counts",
                     key_columns + Record{{"recording", counts.recording_sha256},
                                          {"kept", counts.retained_count},
                                          {"rejected", counts.rejected_count + counts.bad_segment_count},
                                          {"rms", counts.compute_rms()},
                                          {"outlier", is_outlier}});
      if (is_outlier)
        tables.add_note(make_note("outlying_amplitude",
                                  "The amplitude of {} is an outlier; see the table sample_counts.",
                                  describe_record(key_columns)));
      retained_count += counts.retained_count;
      rejected_count += counts.rejected_count;
      bad_segment_count += counts.bad_segment_count;
    }
  }
  for (const auto& [code, count, reason] :
       {std::tuple("rejected_for_bad_span", bad_segment_count, "for overlapping a span that is marked as bad"),
        std::tuple("rejected_by_amplitude", rejected_count, "by amplitude")}) {
    if (count == 0) continue;
    tables.add_note(make_note(code, "{} of {} windows or epochs were rejected {}; see the table sample_counts.", count,
                              retained_count + rejected_count + bad_segment_count, MessageText{reason}));
  }
  add_equalization_note(tables, cohort, cohort_counts);
  return tables.finish_result();
}

}  // namespace

const JobKind sample_count_kind{"census", 2, run_sample_count};
const JobKind trial_count_kind{"trial_count", 2, run_trial_count};
const JobKind sample_count_tables_kind{"census_tables", 3, run_sample_count_tables};

Job make_sample_count_job(TypedDocument<Dataset> dataset, const SampleCountParameters& parameters) {
  return sample_count_kind.make_job(serialize_json(parameters), std::move(dataset));
}

Job make_trial_count_job(std::vector<Hash> sample_count_keys) {
  return trial_count_kind.make_job("{}", NoDocuments(), std::move(sample_count_keys));
}

Job make_sample_count_tables_job(TypedDocument<Cohort> cohort, std::vector<Hash> sample_count_keys,
                                 std::vector<Note> notes) {
  return sample_count_tables_kind.make_job(serialize_json(std::move(notes)), std::move(cohort),
                                           std::move(sample_count_keys));
}

}  // namespace spikestudy
