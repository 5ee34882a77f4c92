#pragma once

#include "data/sample_set.hpp"

namespace spikestudy {

/// Returns the position of each selected channel of `sample_set`. Those of Dataset::unplaced_channels are assigned by
/// `placement`, from the samples at `training_indices` alone.
std::vector<Position> compute_channel_positions(const SampleSet& sample_set,
                                                std::span<const std::size_t> training_indices, Placement placement,
                                                std::uint64_t seed);

}  // namespace spikestudy
