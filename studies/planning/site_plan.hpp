#pragma once

#include "data/sample_plan.hpp"

namespace spikestudy {

/// Returns the analysis's `routes` with each channel spelled as in the dataset. Unknown channels add to `diagnostics`.
RouteOptions resolve_route_options(const AnalysisContext& context, const SamplePlan& sample_plan,
                                   DiagnosticList& diagnostics);

/// Returns the sites, tests and scores of a connectivity analysis, with an empty `band`. The tests are run on random
/// weights, so that an invalid design adds to `diagnostics` before any model is trained.
WeightAnalysisConfig plan_weight_analysis(const AnalysisContext& context, const SamplePlan& sample_plan,
                                          const std::string& prefix, DiagnosticList& diagnostics);

}  // namespace spikestudy
