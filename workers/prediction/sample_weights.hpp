#pragma once

// The weight of each sample in a score. All subjects have equal weight, regardless of their sample counts.

#include "spikestudy/statistics/regression.hpp"
#include "spikestudy/workers/prediction_jobs.hpp"

namespace spikestudy {

/// Computes a weight for each sample of a dataset. The weights are integers, so that sums are exact. They sum to the
/// same total in every dataset, so folds that use different window lengths can be pooled.
///
/// In classification, the subjects that have a class share its weight equally. In regression, a subject's blocks (see
/// CrossValidationDesign::blocks) share the subject's weight equally. In a forecast, every window has the weight 1.
class SampleWeighting {
 public:
  /// Samples that are not in `retained_indices` get the weight 0. `design` must outlive this object.
  SampleWeighting(const Dataset& dataset, std::span<const std::size_t> retained_indices,
                  const CrossValidationDesign& design);

  /// `targets` has the true or permuted target of every sample.
  std::vector<std::size_t> compute_weights(std::span<const double> targets) const;

 private:
  const CrossValidationDesign& design_;
  std::vector<std::vector<std::size_t>> indices_by_subject_;  ///< Omits subjects without a retained sample.
};

/// Groups test samples into the observations that are scored. In classification, each sample is an observation. In
/// regression, an observation is the mean prediction for the samples of one block in one fold, such as all windows of a
/// subject who has one target value.
class ScoredObservations {
 public:
  /// `sample_indices` are the test samples' indices in the dataset.
  ScoredObservations(const CrossValidationDesign& design, std::span<const std::size_t> sample_indices);

  std::size_t size() const { return groups_.size(); }
  /// Returns the observation's samples, as indices into the constructor's `sample_indices`.
  const std::vector<std::size_t>& get_members(std::size_t observation_index) const {
    return groups_[observation_index];
  }
  /// Returns the observation's mean prediction and total weight, without setting `unit_id`. `predictions` and
  /// `weights` have one entry per test sample.
  WeightedPrediction aggregate_predictions(std::size_t observation_index, double true_value,
                                           std::span<const double> predictions,
                                           std::span<const std::size_t> weights) const;

 private:
  std::vector<std::vector<std::size_t>> groups_;
};

}  // namespace spikestudy
