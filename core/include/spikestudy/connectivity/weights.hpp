#pragma once

// Summary statistics of a model's weights, converted from fixed point. The mean of an empty set of synapses is NaN.

#include <cstdint>
#include <vector>

#include "spikestudy/cube/cube.hpp"
#include "spikestudy/cube/simulation.hpp"

namespace spikestudy {

struct ModelWeights {
  double activation_level = 0;  ///< The mean of all weights, inhibitory ones included.
  double input_mean = 0;
  double cube_mean = 0;
};
ModelWeights compute_model_weights(const Cube& cube);

/// Returns, for each channel, the mean weight of the synapses from its two input neurons.
std::vector<double> compute_channel_weights(const Cube& cube);

/// The indices of the neurons of each anatomical region.
using RegionNeurons = std::vector<std::vector<std::size_t>>;

/// Returns, for each region, the mean weight of the synapses that end at its neurons, or 0 if there are none.
std::vector<double> compute_region_weights(const Cube& cube, const RegionNeurons& regions);

/// The number of weights in [`lower_edge`, `upper_edge`). The last bin includes `upper_edge`.
struct WeightBin {
  double lower_edge = 0;
  double upper_edge = 0;
  std::size_t count = 0;
};

/// The bin width is 1/20 of the cap, so models with the same caps have the same bins.
struct WeightHistograms {
  std::vector<WeightBin> input_bins;  ///< From 0 to the cap.
  std::vector<WeightBin> cube_bins;   ///< From -2 times the cap (the strongest inhibition) to the cap.
};
WeightHistograms compute_weight_histograms(const Cube& cube);

/// A synapse between two cube neurons, with its weight or its change in weight.
struct Connection {
  std::uint32_t pre = 0;
  std::uint32_t post = 0;
  double weight = 0;
  double rank_value = 0;  ///< Distinguishes equal weights. Each function below defines it.

  bool operator==(const Connection&) const = default;
};

/// Returns up to `max_count` excitatory cube synapses, by descending `rank_value`: the weight times the geometric mean
/// of the two neurons' spikes per time step in `record`. Thousands of weights saturate at the cap in training, so
/// weights alone would tie. Synapses with a `rank_value` of 0 are omitted. Remaining ties are in a fixed pseudorandom
/// order.
std::vector<Connection> find_strongest_connections(const Cube& cube, const TrainingRecord& record,
                                                   std::size_t max_count);

/// Returns up to `max_count` cube synapses whose weights differ, with `compared_cube` minus `reference_cube` as the
/// weight, by descending magnitude. Ties are ordered by descending `rank_value`: the mean absolute difference over each
/// neuron's cube synapses, averaged over the two neurons. Throws std::invalid_argument unless both cubes have the same
/// cube synapses.
std::vector<Connection> find_largest_differences(const Cube& reference_cube, const Cube& compared_cube,
                                                 std::size_t max_count);

}  // namespace spikestudy
