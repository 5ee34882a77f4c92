#pragma once

// A parameter map assigns a value, such as a receptor density, to each neuron. The standardized values, or scores,
// scale the neurons' thresholds and leaks. docs/method/neurons.md gives the rule.

#include <span>
#include <vector>

#include "spikestudy/cube/cube.hpp"

namespace spikestudy {

/// The maximum distance from which find_nearest_values() assigns a value to a neuron.
constexpr double max_map_distance_mm = 20;

/// Returns, for each of `neurons`, the element of `values` whose element of `positions` is nearest, or their mean if
/// several are equally near. The result is NaN if no position is within `max_map_distance_mm`.
std::vector<double> find_nearest_values(std::span<const Position> neurons, std::span<const Position> positions,
                                        std::span<const double> values);

/// Returns the z-scores of `neuron_values`, clamped to [-3, 3] and rounded to 0.001. A value that is not finite has the
/// score 0. The result is empty if the finite values are all equal.
std::vector<double> compute_map_scores(std::span<const double> neuron_values);

/// Returns Cube::neuron_factors for `map_scores`, which is a result of compute_map_scores().
std::vector<NeuronFactors> compute_neuron_factors(std::span<const double> map_scores, const CubeParameters& parameters);

/// Returns the maximum of each factor over `neuron_factors`, and at least 1.
NeuronFactors find_max_factors(std::span<const NeuronFactors> neuron_factors);

/// Returns `parameters` with the greatest threshold and leak of any neuron, for the overflow checks. Throws an
/// InputError without a location if either exceeds the range of its field.
CubeParameters apply_max_factors(CubeParameters parameters, std::span<const double> map_scores);

}  // namespace spikestudy
