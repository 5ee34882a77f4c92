#pragma once

#include <vector>

#include "spikestudy/connectivity/weights.hpp"
#include "spikestudy/cube/simulation.hpp"

namespace spikestudy {

struct ConnectivityModel {
  Cube cube;  ///< After training.
  TrainingRecord record;
  std::vector<double> weights;  ///< The mean input weight of each channel.
  /// `weights` minus the bias that is due to the channel positions alone. Both vectors have the same mean.
  std::vector<double> adjusted_weights;
  std::vector<double> region_weights;
  std::vector<double> adjusted_region_weights;
};

/// Trains a copy of `untrained_cube` on all of `samples`. To estimate the geometric bias, it also trains copies on at
/// least 32 slices of the same spikes, each with a different channel permutation. A copy sees at most a quarter of
/// CubeParameters::max_steps. Pass the same `random` for all cells of one subject, so that the permutation noise
/// largely cancels between them.
ConnectivityModel train_connectivity_model(const Cube& untrained_cube, const SpikeStream& samples,
                                           const CubeParameters& parameters, const Random& random,
                                           const RegionNeurons& regions = {});

/// Returns the number of time steps per round in all channel-shuffled trainings of train_connectivity_model(), for
/// samples of `step_counts` steps.
std::size_t count_shuffled_steps(std::span<const std::size_t> step_counts, const CubeParameters& parameters);

}  // namespace spikestudy
