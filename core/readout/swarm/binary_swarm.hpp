#pragma once

#include <functional>
#include <span>
#include <vector>

#include "spikestudy/random/random.hpp"

namespace spikestudy {

/// Distinct indices in ascending order.
using IndexSubset = std::vector<std::size_t>;

/// Returns the subset of the indices below `dimension` with the highest fitness that binary particle swarm optimisation
/// (Kennedy and Eberhart 1997) finds. There is one particle for each of `initial_subsets`, which must not be empty. All
/// subsets have the same size.
IndexSubset maximize_subset_fitness(std::size_t dimension, std::span<const IndexSubset> initial_subsets,
                                    std::size_t iteration_count,
                                    const std::function<double(const IndexSubset&)>& compute_fitness, Random random);

}  // namespace spikestudy
