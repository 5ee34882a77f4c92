#include <algorithm>
#include <cmath>
#include <limits>

#include "cell_models.hpp"
#include "spikestudy/statistics/comparisons.hpp"

namespace spikestudy {
namespace {

/// The independent responses in one cell of one group: each subject's mean or, with only one subject, each sample. The
/// key is the index of the subject or the sample.
using Responses = std::map<std::size_t, Signal>;

std::size_t get_min_length(const Responses& responses) {
  std::size_t length = std::numeric_limits<std::size_t>::max();
  for (const auto& entry : responses) length = std::min(length, entry.second.get_time_point_count());
  return responses.empty() ? 0 : length;
}

/// The mean is cropped to the length of the shortest sample.
Signal average_samples(const SampleSet& sample_set, std::span<const std::size_t> sample_indices) {
  const auto& dataset = sample_set.get_dataset();
  std::size_t length = std::numeric_limits<std::size_t>::max();
  for (const auto i : sample_indices)
    length = std::min(length, sample_set.get_step_count(i) / dataset.segment_options.hold_steps);
  Signal mean(dataset.channel_names.size(), length);
  for (const auto sample_index : sample_indices) {
    const auto signal = sample_set.get_signal(sample_index);
    for (std::size_t c = 0; c < mean.get_channel_count(); ++c) {
      for (std::size_t t = 0; t < length; ++t)
        mean.get_channel(c)[t] += signal.get_channel(c)[t] / static_cast<double>(sample_indices.size());
    }
  }
  return mean;
}

/// Writes the tables `waveforms` and `difference_waves`.
class WaveformWriter {
 public:
  WaveformWriter(const Task& task, WorkerCache& cache, const WaveformDocuments& documents)
      : options_(parse_json<WaveformOptions>(task.parameters)),
        cohort_(documents.cohort.parse_text()),
        tables_(cohort_) {
    conditions_.within_factors = cohort_.between_factors;
    std::ranges::copy(cohort_.within_factors, std::back_inserter(conditions_.within_factors));
    for (std::size_t subject_index = 0; subject_index < documents.subject_datasets.size(); ++subject_index) {
      SampleSet sample_set(cache, documents.subject_datasets[subject_index], options_.band);
      apply_calibration(sample_set, task);
      add_responses(sample_set, subject_index);
      if (subject_index == 0) dataset_ = sample_set.get_dataset();
    }
  }

  Result write_tables() {
    const auto contrasts = list_cell_contrasts(conditions_);
    for (std::size_t i = 0; i < responses_.size(); ++i) {
      add_mean(conditions_.cells[i], responses_[i]);
      for (const auto& [earlier_index, levels] : contrasts[i])
        add_difference(levels, responses_[i], responses_[earlier_index]);
    }
    return tables_.finish_result();
  }

 private:
  struct Estimate {
    double amplitude;
    ConfidenceInterval ci95;
  };

  void add_responses(const SampleSet& sample_set, std::size_t subject_index) {
    const auto samples_by_cell = sample_set.group_by_cell();
    for (std::size_t cell_index = 0; cell_index < cohort_.cells.size(); ++cell_index) {
      auto levels = cohort_.subjects[subject_index].levels;
      std::ranges::copy(cohort_.cells[cell_index], std::back_inserter(levels));
      const std::size_t condition_index = std::ranges::find(conditions_.cells, levels) - conditions_.cells.begin();
      if (condition_index == conditions_.cells.size()) {
        conditions_.cells.push_back(levels);
        responses_.emplace_back();
      }
      if (cell_index >= samples_by_cell.size() || samples_by_cell[cell_index].empty()) continue;
      if (cohort_.subjects.size() > 1) {
        responses_[condition_index].emplace(subject_index, average_samples(sample_set, samples_by_cell[cell_index]));
        continue;
      }
      for (const auto i : samples_by_cell[cell_index]) responses_[condition_index].emplace(i, sample_set.get_signal(i));
    }
  }

  static std::vector<double> extract_amplitudes(const Responses& responses, std::size_t channel_index,
                                                std::size_t time_index) {
    std::vector<double> amplitudes;
    amplitudes.reserve(responses.size());
    for (const auto& entry : responses) amplitudes.push_back(entry.second.get_channel(channel_index)[time_index]);
    return amplitudes;
  }

  template <class ComputeEstimate>
  void add_rows(const std::string& table_name, const std::vector<std::string>& levels, std::size_t length,
                std::size_t response_count, const ComputeEstimate& compute_estimate) {
    const auto key_columns = make_record(conditions_.within_factors, levels) + Record{{"band", options_.band_name}};
    for (std::size_t c = 0; c < dataset_.channel_names.size(); ++c) {
      for (std::size_t t = 0; t < length; ++t) {
        const Estimate estimate = compute_estimate(c, t);
        tables_.add_row(table_name, key_columns + Record{{"channel", dataset_.channel_names[c]},
                                                         {"time_ms", dataset_.get_time_ms(static_cast<double>(t))},
                                                         {"amplitude", estimate.amplitude},
                                                         {"n", response_count},
                                                         {"ci95_low", estimate.ci95.low},
                                                         {"ci95_high", estimate.ci95.high}});
      }
    }
  }

  void add_mean(const std::vector<std::string>& levels, const Responses& responses) {
    add_rows("waveforms", levels, get_min_length(responses), responses.size(), [&](std::size_t c, std::size_t t) {
      const auto summary = compute_descriptives(extract_amplitudes(responses, c, t));
      return Estimate{summary.mean, summary.ci95};
    });
  }

  /// If some subjects have both responses, the difference is paired, and the others are omitted.
  void add_difference(const std::vector<std::string>& levels, Responses later, Responses earlier) {
    const bool is_paired = std::ranges::any_of(later, [&](const auto& entry) { return earlier.contains(entry.first); });
    if (is_paired) {
      std::erase_if(later, [&](const auto& entry) { return !earlier.contains(entry.first); });
      std::erase_if(earlier, [&](const auto& entry) { return !later.contains(entry.first); });
    }
    const auto compute_test = is_paired ? compute_paired_test : compute_welch_test;
    add_rows("difference_waves", levels, std::min(get_min_length(later), get_min_length(earlier)),
             later.size() + (is_paired ? 0 : earlier.size()), [&](std::size_t c, std::size_t t) {
               const auto test = compute_test(extract_amplitudes(later, c, t), extract_amplitudes(earlier, c, t));
               return Estimate{test.difference, test.ci95};
             });
  }

  WaveformOptions options_;
  Cohort cohort_;
  TableWriter tables_;
  Dataset dataset_;                   ///< The first subject's, for the channel names and the time axis.
  Cohort conditions_;                 ///< Has one cell for each combination of a group and a cell of `cohort_`.
  std::vector<Responses> responses_;  ///< Per cell of `conditions_`.
};

Result run_waveforms(const Task& task, WorkerCache& cache) {
  return WaveformWriter(task, cache, read_documents<WaveformDocuments>(task)).write_tables();
}

}  // namespace

const JobKind waveforms_kind{"waveforms", 1, run_waveforms};

Job make_waveforms_job(const WaveformDocuments& documents, WaveformOptions options,
                       std::optional<Hash> trial_count_key) {
  return waveforms_kind.make_job(serialize_json(std::move(options)), documents, make_input_list(trial_count_key));
}

}  // namespace spikestudy
