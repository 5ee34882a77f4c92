#pragma once

// The tree along which the spikes of one channel spread through a cube. docs/method/routes.md describes the method.

#include <optional>
#include <vector>

#include "spikestudy/cube/simulation.hpp"

namespace spikestudy {

struct RouteLimits {
  std::size_t max_depth = 4;
  double min_share = 0.02;

  Fields fields() {
    return {{"depth", max_depth, "The maximum number of synapses between the input and a neuron of its route.",
             between(1, 1000)},
            {"min_share", min_share,
             "The fraction of a parent's spikes that must make a child fire, for the child to be in the route.",
             between(0, 1)}};
  }
  bool operator==(const RouteLimits&) const = default;
};

struct RouteEdge {
  std::size_t depth = 1;
  std::optional<std::uint32_t> parent;  ///< Unset at depth 1, where the parent is the channel.
  std::uint32_t child = 0;
  double spike_count = 0;  ///< The child's spikes that are attributed to the parent.
  double share = 0;        ///< `spike_count` divided by the number of the parent's spikes.

  bool operator==(const RouteEdge&) const = default;
};

/// Attributes each spike of a cube that receives only one channel to the synapses that triggered it.
class RouteTracer {
 public:
  /// `cube` and `parameters` must outlive this object.
  RouteTracer(const Cube& cube, const CubeParameters& parameters, std::size_t channel_index);

  /// Simulates `sample` without learning, and without the spikes of all other channels.
  void add_sample(const Spikes& sample);
  /// Returns the tree's edges, ordered by depth and child. A neuron joins at the least depth at which it can, as the
  /// child of the parent that triggered most of its spikes.
  std::vector<RouteEdge> find_route(const RouteLimits& limits) const;

 private:
  /// The excitatory synapses that delivered to a neuron most recently, and since its last spike.
  struct Trigger {
    std::size_t step = 0;
    std::vector<std::size_t> synapse_indices;
  };

  void attribute_spike(Trigger& trigger);
  void deliver_spike(std::size_t source, std::size_t step, std::vector<Trigger>& triggers);
  /// Returns an edge to each neuron whose spikes were triggered by `sources`, which form one parent.
  std::vector<RouteEdge> list_edges(std::initializer_list<std::size_t> sources) const;

  const Cube& cube_;
  const CubeParameters& parameters_;
  std::size_t channel_index_;
  std::vector<std::size_t> first_synapse_indices_;  ///< Per source, followed by the number of synapses.
  std::vector<double> source_spike_counts_;
  std::vector<double> triggered_spike_counts_;  ///< Per synapse.
};

}  // namespace spikestudy
