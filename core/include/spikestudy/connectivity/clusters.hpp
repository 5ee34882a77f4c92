#pragma once

// Both functions count each spike in `record` as transmitted once by every outgoing synapse of its neuron.

#include <cstdint>
#include <optional>
#include <vector>

#include "spikestudy/cube/simulation.hpp"

namespace spikestudy {

/// Per cube neuron, the index of its channel, or std::nullopt if no path of transmitted spikes connects it to a
/// channel.
using NeuronClusters = std::vector<std::optional<std::size_t>>;

/// Assigns each neuron to the channel with the highest score under normalized label spreading (Tu, Kasabov and Yang
/// 2016). Ties go to the lowest channel index.
NeuronClusters compute_neuron_clusters(const Cube& cube, const TrainingRecord& record);

/// The spikes transmitted, in either direction, between the neurons of two channels' clusters.
struct ClusterInteraction {
  std::size_t first_channel = 0;  ///< Less than `second_channel`.
  std::size_t second_channel = 0;
  std::uint64_t spike_count = 0;
  double mean_spike_count = 0;  ///< Per synapse between the two clusters.

  bool operator==(const ClusterInteraction&) const = default;
};

/// Returns the feature interaction network: one entry for each pair of distinct clusters that a synapse connects,
/// sorted by channel indices.
std::vector<ClusterInteraction> compute_interaction_network(const Cube& cube, const TrainingRecord& record,
                                                            const NeuronClusters& clusters);

}  // namespace spikestudy
