#pragma once

#include "sample_plan.hpp"

namespace spikestudy {

/// Returns, for each manifest column in `context.analysis.covariates`, one value per subject of `sample_plan.cohort`.
/// Throws InputError if a column is unknown, repeated or constant, or if a subject's value is missing, is not a number
/// or differs between its rows. `sample_plan` may be incomplete.
OrderedMap<std::vector<double>> read_covariates(const AnalysisContext& context, const SamplePlan& sample_plan);

}  // namespace spikestudy
