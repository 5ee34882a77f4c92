#pragma once

#include "data/sample_plan.hpp"
#include "data/source_plan.hpp"

namespace spikestudy {

/// Sets the channel names of `plan`, and their positions in the coordinates of its neurons.
void set_channel_positions(SamplePlan& plan, const SourcePlan& source_plan, const CubeSection& cube);

}  // namespace spikestudy
