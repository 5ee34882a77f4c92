#pragma once

#include <span>

#include "planning/cost_estimate.hpp"
#include "prediction/trial_config.hpp"
#include "spikestudy/readout/swarm_selection.hpp"

namespace spikestudy {

/// The work that one job does on a fold.
struct FoldWork {
  double band_count = 1;
  double fold_count = 2;       ///< The number of folds in the design.
  double test_fold_count = 1;  ///< 0 for the classifier, which has no readout.
  double permutation_count = 0;
  bool includes_controls = false;
  bool stores_predictions = false;
};

/// Estimates the jobs of a classification or regression at one sweep point.
class PredictionCosts {
 public:
  /// `config` must outlive this object.
  PredictionCosts(const TrialConfig& config, const FoldWork& work);

  /// Estimates a job that trains cubes and evaluates `readouts`.
  ResourceCost estimate_cube_job(std::span<const ReadoutParameters> readouts) const;
  ResourceCost estimate_baseline_job(std::span<const BaselineMethod> models) const;

  /// Estimates a baseline job that repeats the channel selection for each permutation.
  ResourceCost estimate_selection_test_job() const;

  /// Returns the size of the inputs and tables of the job that scores `method_count` methods in one validation.
  MessageSize estimate_score_messages(double method_count) const;
  double estimate_scoring_s(double method_count) const;

  /// Returns the bytes that a worker caches for each distinct encoder or cube, in one band.
  double estimate_cached_spike_bytes() const;
  double estimate_cached_activity_bytes() const;

  const CubeCosts& get_cube_costs() const { return cube_; }

 private:
  /// Returns the cost of FoldData::evaluate_methods() for a readout whose cost is given by `estimate_fit`.
  template <class EstimateFit>
  ResourceCost estimate_evaluation(double feature_count, bool includes_permutations,
                                   const EstimateFit& estimate_fit) const;
  ResourceCost estimate_readouts(std::span<const ReadoutParameters> readouts, double neuron_count) const;
  double estimate_sample_preparation_s() const;
  double estimate_spike_bytes() const;
  double count_baseline_features() const;
  SwarmProblemSize get_swarm_problem_size() const;
  /// Returns the cost of one swarm selection, including its setup, or zero if the configuration has none.
  ResourceCost estimate_swarm_selection() const;
  bool shares_spikes() const;

  const TrialConfig& config_;
  const DataCosts& data_;
  FoldWork work_;
  CubeCosts cube_;
  ReadoutSize size_;
  double input_value_count_;  ///< Selected channels times time steps, in one band.
};

}  // namespace spikestudy
