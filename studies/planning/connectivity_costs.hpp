#pragma once

#include "config/settings.hpp"
#include "data/sample_plan.hpp"
#include "planning/cost_estimate.hpp"
#include "spikestudy/workers/weight_analysis_config.hpp"

namespace spikestudy {

/// Returns the duration of run_max_f_tests() for `variable_count` variables.
double estimate_resampling_s(const Cohort& cohort, double variable_count);

/// Each function returns the estimated duration of one job of a connectivity analysis, and increases the memory and
/// store estimates of the report to cover it. `dataset` has the job's subjects.
class ConnectivityCosts {
 public:
  /// All arguments must outlive this object.
  ConnectivityCosts(const SamplePlan& sample_plan, const CubeParameters& cube, PlanningReport& report);

  double add_subject_models_job(const Dataset& dataset, bool stores_models) const;
  double add_group_models_job(const Dataset& dataset, const ConnectivityOptions& options) const;
  double add_weight_tables_job(const WeightAnalysisConfig& config) const;
  double add_channel_tests_job(const WeightAnalysisConfig& config) const;
  double add_waveforms_job(std::size_t group_count) const;

 private:
  /// The costs of training one model per cell.
  struct TrainingCosts {
    double seconds;
    std::vector<std::size_t> step_counts;  ///< The training samples of a typical cell.
  };

  TrainingCosts add_training(const Dataset& dataset, std::optional<std::size_t> max_subject_steps,
                             double retained_cube_count) const;

  const SamplePlan& sample_plan_;
  const CubeParameters& cube_;
  PlanningReport& report_;
  CubeCosts cube_costs_;
  double cell_count_;
};

}  // namespace spikestudy
