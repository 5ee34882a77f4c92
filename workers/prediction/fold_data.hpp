#pragma once

#include "data/sample_set.hpp"
#include "runtime/job_kind.hpp"
#include "sample_weights.hpp"
#include "spikestudy/workers/prediction_jobs.hpp"

#include <functional>

namespace spikestudy {

/// The result of one method or readout setting on one fold.
struct MethodEvaluation {
  ReadoutPredictions predictions;  ///< For the true targets only.
  PermutationScores permutation_scores;
};

/// The training and test samples of one fold, which all methods share. It also scores each method's predictions.
class FoldData {
 public:
  /// Throws InputError if no training sample remains after rejection and the removal of overlapping windows.
  FoldData(const DataDocuments& documents, WorkerCache& cache, Fold fold, std::span<const Band> bands,
           std::uint64_t seed);

  /// Returns one set per band. The trial count and the selected channels are determined from the training samples only.
  const std::vector<SampleSet>& get_sample_sets() const { return sample_sets_; }
  /// Returns the sample index of each feature row: the training samples, then the test samples.
  const std::vector<std::size_t>& get_sample_indices() const { return sample_indices_; }
  std::span<const std::size_t> get_training_indices() const {
    return std::span(sample_indices_).first(readout_task_.training_rows.size());
  }
  std::span<const std::size_t> get_test_indices() const {
    return std::span(sample_indices_).last(readout_task_.test_rows.size());
  }

  /// Returns the number of trials in each training average, or 0 if trial counts were not equalized.
  std::size_t get_trial_count() const { return trial_count_; }

  /// Returns the subject index of each feature row.
  std::vector<std::size_t> list_subject_indices() const;

  /// Returns the position of each of get_sample_indices() in SampleSet::get_retained_indices().
  std::vector<std::size_t> list_retained_positions() const;

  /// Given a value for each retained sample, returns those of get_sample_indices().
  template <class T>
  std::vector<T> select_fold_samples(const std::vector<T>& values) const {
    std::vector<T> selected_values;
    selected_values.reserve(sample_indices_.size());
    for (const auto position : list_retained_positions()) selected_values.push_back(values[position]);
    return selected_values;
  }

  /// The inverse of select_fold_samples(), for a fold that uses every retained sample.
  template <class T>
  std::vector<T> restore_sample_order(std::vector<T> values) const {
    std::vector<T> ordered_values(values.size());
    for (std::size_t row = 0; const auto position : list_retained_positions())
      ordered_values[position] = std::move(values[row++]);
    return ordered_values;
  }

  /// Returns whether the signals depend on the fold, through its trial count or its selected channels.
  bool has_fold_specific_signals() const { return trial_count_ > 0 || fold_.selected_channel_count; }

  /// Returns a task with the true targets. If `centers_subjects` is true, it subtracts each subject's mean features.
  ReadoutTask make_readout_task(bool centers_subjects) const;

  /// Returns the predictions of one or more methods for a task.
  using Predictor = std::function<std::vector<ReadoutPredictions>(const ReadoutTask&)>;

  /// Calls `predict` with the true targets and, if `includes_permutations` is true, with the fold's permutations, in
  /// batches of limited size. Returns an evaluation for each of its methods.
  std::vector<MethodEvaluation> evaluate_methods(const Predictor& predict, bool includes_permutations,
                                                 bool centers_subjects) const;

  /// Scores the predictions of `evaluation`, and appends the results of `method` to get_value().
  void record_evaluation(const std::string& method, MethodEvaluation evaluation);

  FoldValue& get_value() { return value_; }

 private:
  void split_samples();
  void equalize_trials();
  void select_channels(std::uint64_t seed);
  /// The test samples' targets under one permutation, and their weights in the test statistic.
  struct TestTargets {
    std::vector<double> values;
    std::vector<std::size_t> weights;
    std::vector<double> normalizers;  ///< The divisor of the weights of each class, or of all in a regression.
  };

  TestTargets make_test_targets(const std::vector<double>& targets) const;

  /// Returns one element of PermutationScores.
  double compute_statistic(const TestTargets& targets, std::span<const double> predicted_values) const;

  std::shared_ptr<const CrossValidationDesign> design_;
  Fold fold_;
  std::vector<SampleSet> sample_sets_;
  std::vector<std::size_t> sample_indices_;
  Random permutation_random_;
  std::optional<SampleWeighting> weighting_;
  std::optional<ScoredObservations> observations_;
  std::size_t trial_count_ = 0;
  ReadoutTask readout_task_;
  FoldValue value_;
};

}  // namespace spikestudy
