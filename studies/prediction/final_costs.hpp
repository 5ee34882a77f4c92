#pragma once

#include "prediction/nested_search.hpp"

namespace spikestudy {

/// The estimated jobs that follow the search of one ValidationRun, at one sweep point.
struct FinalCosts {
  FinalCosts(const Sections& sections, const ValidationRun& validation_run, const TrialConfig& trial_config);

  ResourceCost fold;        ///< Zero with the paper protocol, whose search has already scored the folds.
  ResourceCost baseline;    ///< Zero if there is no baseline model.
  ResourceCost covariates;  ///< Zero if the analysis has none.
  ResourceCost classifier;
  double scoring_s;
  MessageSize score_messages;
};

/// Increases the memory and store estimates of `report` to cover the jobs of `validation_runs`, which are those of one
/// band or of all bands combined.
void add_prediction_sizes(TrialConfigCache& trial_configs, std::span<const ValidationRun> validation_runs,
                          PlanningReport& report);

}  // namespace spikestudy
