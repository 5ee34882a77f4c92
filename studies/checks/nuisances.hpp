#pragma once

// Nuisance variables that cannot be equalized. Tests that are confounded with one of them are withheld.

#include "data/sample_plan.hpp"
#include "spikestudy/workers/prediction_jobs.hpp"
#include "spikestudy/workers/weight_analysis_config.hpp"

namespace spikestudy {

/// A NuisanceVariable with one value per sample of a plan.
struct SampleNuisance {
  std::string withheld_reason;
  double alpha = 0;
  std::vector<double> values;
};

/// Returns the nuisance variables that can affect an analysis of `bands`: the residual noise in files of evoked
/// responses, and the filters that were applied before the recordings were saved. `sample_plan` must be complete.
/// Throws InputError.
std::vector<SampleNuisance> measure_nuisances(const AnalysisContext& context, const DataParameters& data,
                                              const SamplePlan& sample_plan, std::span<const Band> bands);

/// Returns the means of `nuisance` by subject and cell, for a connectivity analysis.
NuisanceVariable average_over_cells(const SampleNuisance& nuisance, const SamplePlan& sample_plan);

/// Returns whether `nuisance` is associated with the targets, according to the permutation test of `design`.
bool is_confounded(const SampleNuisance& nuisance, const CrossValidationDesign& design);

}  // namespace spikestudy
