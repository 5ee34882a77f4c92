#pragma once

#include "data/sample_plan.hpp"

namespace spikestudy {

/// Sets `plan.neuron_layout.map_scores` if `cube` has a parameter map. The neurons of `plan` must be set. Throws
/// InputError if the map is invalid, or has a value for no neuron.
void set_map_scores(SamplePlan& plan, const AnalysisContext& context, const CubeSection& cube);

}  // namespace spikestudy
