#pragma once

#include "spikestudy/cube/cube.hpp"

namespace spikestudy {

/// Returns the maximum number of long-distance synapses that add_long_distance_synapses() gives one neuron.
double compute_max_long_distance_fan_in(const CubeParameters& parameters, std::size_t neuron_count);

/// Adds the synapses between neurons more than `radius_mm` apart to `cube`, which must have no input synapses yet. The
/// time is proportional to the number of synapses.
void add_long_distance_synapses(Cube& cube, const CubeParameters& parameters, const Random& random);

}  // namespace spikestudy
