#pragma once

// Assigns positions to variables that have none. docs/series.md defines the method. The results are identical on every
// CPU.

#include "spikestudy/encoding/whitening.hpp"
#include "spikestudy/geometry/geometry.hpp"

namespace spikestudy {

/// Returns the positions of `count` of `neurons`, which are evenly spread and distant from `occupied_positions`. They
/// repeat only if `count` exceeds the number of neurons.
std::vector<Position> spread_input_positions(std::span<const Position> neurons,
                                             std::span<const Position> occupied_positions, std::size_t count);

/// Returns the symmetric matrix, in row-major order, of the similarities of the channels' spike trains in the samples
/// at `sample_indices`, which must not be empty. A similarity is from 0 to 1, and is 0 on the diagonal.
std::vector<double> compute_spike_similarities(const SignalSource& get_signal,
                                               std::span<const std::size_t> sample_indices);

/// Permutes `positions` among `movable_indices`, to a local minimum of the sum over all pairs of similarity times
/// distance. `similarities` is a result of compute_spike_similarities().
std::vector<Position> match_graphs(std::span<const double> similarities, std::vector<Position> positions,
                                   std::span<const std::size_t> movable_indices);

}  // namespace spikestudy
