#include "spikestudy/connectivity/routes.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace spikestudy {

RouteTracer::RouteTracer(const Cube& cube, const CubeParameters& parameters, std::size_t channel_index)
    : cube_(cube),
      parameters_(parameters),
      channel_index_(channel_index),
      first_synapse_indices_(cube.get_source_count() + 1),
      source_spike_counts_(cube.get_source_count()),
      triggered_spike_counts_(cube.synapses.size()) {
  for (const Synapse& synapse : cube.synapses) ++first_synapse_indices_[synapse.pre + 1];
  std::partial_sum(first_synapse_indices_.begin(), first_synapse_indices_.end(), first_synapse_indices_.begin());
}

void RouteTracer::add_sample(const Spikes& sample) {
  Spikes inputs;
  for (std::size_t step = 0; step < sample.get_step_count(); ++step) {
    std::ranges::copy_if(sample.at(step), std::back_inserter(inputs.neurons),
                         [&](std::uint32_t input) { return input % cube_.channels.size() == channel_index_; });
    inputs.finish_step();
  }
  const Spikes raster = recall_raster(cube_, inputs, parameters_);
  std::vector<Trigger> triggers(cube_.neurons.size());
  for (std::size_t step = 0; step < inputs.get_step_count(); ++step) {
    for (const auto neuron : raster.at(step)) attribute_spike(triggers[neuron]);
    for (const auto neuron : raster.at(step)) deliver_spike(neuron, step, triggers);
    for (const auto input : inputs.at(step)) deliver_spike(cube_.neurons.size() + input, step, triggers);
  }
}

void RouteTracer::attribute_spike(Trigger& trigger) {
  double weight_sum = 0;
  for (const auto index : trigger.synapse_indices) weight_sum += cube_.synapses[index].weight;
  for (const auto index : trigger.synapse_indices)
    triggered_spike_counts_[index] += cube_.synapses[index].weight / weight_sum;
  trigger.synapse_indices.clear();
}

void RouteTracer::deliver_spike(std::size_t source, std::size_t step, std::vector<Trigger>& triggers) {
  ++source_spike_counts_[source];
  for (std::size_t index = first_synapse_indices_[source]; index < first_synapse_indices_[source + 1]; ++index) {
    if (cube_.synapses[index].weight <= 0) continue;
    Trigger& trigger = triggers[cube_.synapses[index].post];
    if (trigger.step != step) trigger.synapse_indices.clear();
    trigger.step = step;
    trigger.synapse_indices.push_back(index);
  }
}

std::vector<RouteEdge> RouteTracer::list_edges(std::initializer_list<std::size_t> sources) const {
  double parent_spike_count = 0;
  std::map<std::uint32_t, double> spike_counts_by_child;
  for (const auto source : sources) {
    parent_spike_count += source_spike_counts_[source];
    for (std::size_t index = first_synapse_indices_[source]; index < first_synapse_indices_[source + 1]; ++index) {
      if (triggered_spike_counts_[index] > 0)
        spike_counts_by_child[cube_.synapses[index].post] += triggered_spike_counts_[index];
    }
  }
  std::vector<RouteEdge> edges;
  edges.reserve(spike_counts_by_child.size());
  for (const auto& [child, spike_count] : spike_counts_by_child)
    edges.push_back({.child = child, .spike_count = spike_count, .share = spike_count / parent_spike_count});
  return edges;
}

std::vector<RouteEdge> RouteTracer::find_route(const RouteLimits& limits) const {
  const std::size_t on_source = cube_.neurons.size() + channel_index_;
  auto candidates = list_edges({on_source, on_source + cube_.channels.size()});
  std::vector<RouteEdge> route;
  std::vector<bool> is_in_route(cube_.neurons.size());
  for (std::size_t depth = 1; depth <= limits.max_depth && !candidates.empty(); ++depth) {
    std::ranges::stable_sort(candidates, {},
                             [](const RouteEdge& edge) { return std::pair(edge.child, -edge.spike_count); });
    std::vector<RouteEdge> next_candidates;
    for (auto& edge : candidates) {
      if (is_in_route[edge.child] || edge.share < limits.min_share) continue;
      is_in_route[edge.child] = true;
      edge.depth = depth;
      route.push_back(edge);
      for (auto next_edge : list_edges({edge.child})) {
        next_edge.parent = edge.child;
        next_candidates.push_back(next_edge);
      }
    }
    candidates = std::move(next_candidates);
  }
  return route;
}

}  // namespace spikestudy
