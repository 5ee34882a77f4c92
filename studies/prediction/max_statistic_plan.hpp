#pragma once

#include "nested_search.hpp"

namespace spikestudy {

/// Adds the jobs of the exact permutation test of `validation_run`, and returns their keys for each candidate model.
/// There are none unless the labels are used to select hyperparameters or channels.
std::vector<std::vector<Hash>> add_max_statistic_jobs(Plan& plan, TrialConfigCache& trial_configs,
                                                      const ValidationRun& validation_run);

}  // namespace spikestudy
