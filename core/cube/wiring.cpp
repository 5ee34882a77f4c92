#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "long_distance_wiring.hpp"
#include "mixed_wiring.hpp"
#include "neuron_finder.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/progress.hpp"
#include "spikestudy/cube/checker.hpp"
#include "spikestudy/cube/cube.hpp"
#include "spikestudy/cube/parameter_map.hpp"

namespace spikestudy {
namespace {

constexpr double weight_reference_mm = 10;
constexpr double max_potential = 127;
constexpr std::size_t max_candidate_pair_count = 30'000'000;
/// The approximate mean fan-in from 64 scalp channels, over the template neurons that receive input.
constexpr double unscaled_fan_in = 4;

/// The possible targets of each neuron and each channel, over all seeds.
struct SynapseCandidates {
  std::vector<Neighbours> neuron_targets;
  std::vector<Neighbours> channel_targets;  ///< Empty for mixed inputs.
  double input_scale = 1;
};

std::vector<double> compute_fan_in(std::span<const Neighbours> targets, std::size_t neuron_count) {
  std::vector<double> counts(neuron_count);
  for (const Neighbours& source_targets : targets) {
    for (const Neighbour& target : source_targets) ++counts[target.neuron_index];
  }
  return counts;
}

/// Returns the maximum number of channels that reach each neuron.
std::vector<double> compute_input_fan_in(const SynapseCandidates& candidates, const CubeParameters& parameters) {
  std::vector<double> counts = compute_fan_in(candidates.channel_targets, candidates.neuron_targets.size());
  if (parameters.inputs == InputWiring::mixed) std::ranges::fill(counts, parameters.fan_in);
  return counts;
}

double compute_input_scale(std::span<const Neighbours> channel_targets, std::size_t neuron_count) {
  if (channel_targets.size() <= max_unscaled_channel_count) return 1;
  std::vector<double> counts = compute_fan_in(channel_targets, neuron_count);
  std::erase(counts, 0);
  const double mean = std::accumulate(counts.begin(), counts.end(), 0.0) / static_cast<double>(counts.size());
  return std::min(1.0, unscaled_fan_in / mean);
}

void check_wiring_arguments(const CubeParameters& parameters, std::span<const Position> neurons,
                            std::span<const Position> channels) {
  DiagnosticList diagnostics;
  if (parameters.inputs == InputWiring::local && neurons.size() < 2 * static_cast<std::size_t>(parameters.fan_out)) {
    diagnostics.add("", fmt::format("each channel connects to 2 * `fan_out` = {} neurons, but the cube has only {}; "
                                    "lower `fan_out` or use more neurons",
                                    2 * parameters.fan_out, neurons.size()));
  }
  if (neurons.size() > max_neuron_count)
    diagnostics.add("", fmt::format("a cube may have at most {} neurons", max_neuron_count));
  const double long_distance_count =
      parameters.long_distance_probability * std::pow(static_cast<double>(neurons.size()), 2);
  if (long_distance_count > max_candidate_pair_count) {
    diagnostics.add("", fmt::format("there would be about {:.0f} long-distance synapses, and the limit is {}; lower "
                                    "`long_distance_probability`",
                                    long_distance_count, max_candidate_pair_count));
  }
  if (to_fixed_point(parameters.threshold) < 1) {
    diagnostics.add("", "`threshold` rounds to 0, so neurons would fire without input; raise it to 1e-7 or more");
  }
  const auto is_out_of_range = [](const Position& point) { return !(compute_squared_distance(point, {}) <= 1e12); };
  if (std::ranges::any_of(neurons, is_out_of_range) || std::ranges::any_of(channels, is_out_of_range)) {
    diagnostics.add(
        "", "a position is not a number, or is more than 1 km from the origin; give coordinates in millimetres");
  }
  diagnostics.throw_if_any();
}

/// Returns the largest absolute potential of a neuron that receives up to `excitation` and `inhibition` in one step.
double get_max_potential_magnitude(const CubeParameters& parameters, double excitation, double inhibition) {
  const auto range = parameters.model->get_potential_range(parameters.threshold, parameters.leak);
  return std::max(range.upper_bound + excitation, inhibition - range.lower_bound);
}

void check_overflow(const SynapseCandidates& candidates, const CubeParameters& parameters) {
  const std::size_t neuron_count = candidates.neuron_targets.size();
  const std::vector<double> cube_fan_in = compute_fan_in(candidates.neuron_targets, neuron_count);
  const std::vector<double> input_fan_in = compute_input_fan_in(candidates, parameters);
  const bool is_mixed = parameters.inputs == InputWiring::mixed;
  const double max_long_distance_fan_in = compute_max_long_distance_fan_in(parameters, neuron_count);
  for (std::size_t neuron = 0; neuron < neuron_count; ++neuron) {
    const double long_distance_fan_in =
        std::min(max_long_distance_fan_in, static_cast<double>(neuron_count - 1) - cube_fan_in[neuron]);
    const double excitation = (cube_fan_in[neuron] + long_distance_fan_in) * parameters.cube_cap;
    const char* const cube_keys = long_distance_fan_in > cube_fan_in[neuron]
                                      ? "`cube_cap` or `long_distance_probability`"
                                      : "`cube_cap` or `radius_mm`";
    const double input = input_fan_in[neuron] * parameters.input_cap * candidates.input_scale;
    double inhibition = (is_mixed ? input : 0) + long_distance_fan_in * inhibition_factor *
                                                     std::min(parameters.cube_weight, parameters.cube_cap);
    for (const Neighbour& source : candidates.neuron_targets[neuron]) {
      const double weight = parameters.cube_weight * weight_reference_mm / std::sqrt(source.squared_distance_mm2);
      inhibition += inhibition_factor * std::min(weight, parameters.cube_cap);
    }
    if (get_max_potential_magnitude(parameters, excitation + input, inhibition) > max_potential) {
      throw InputError("", fmt::format("a neuron with up to {} cube synapses and {} input synapses could exceed the "
                                       "maximum representable potential of {}; lower {}",
                                       cube_fan_in[neuron] + long_distance_fan_in, input_fan_in[neuron], max_potential,
                                       input <= excitation ? cube_keys
                                       : is_mixed          ? "`input_cap` or `fan_in`"
                                                           : "`input_cap` or `fan_out`"));
    }
  }
}

SynapseCandidates find_and_check_candidates(const CubeParameters& parameters, std::span<const Position> neurons,
                                            std::span<const Position> channels) {
  check_wiring_arguments(parameters, neurons, channels);
  NeuronFinder finder(neurons);
  SynapseCandidates candidates;
  std::size_t pair_count = 0;
  const auto add_candidates = [&](std::vector<Neighbours>& target_lists, Neighbours neighbours) {
    report_progress();
    pair_count += neighbours.size();
    target_lists.push_back(std::move(neighbours));
    if (pair_count <= max_candidate_pair_count) return;
    throw InputError("", fmt::format("there are more than {} candidate synapses; lower `radius_mm` or `fan_out`, or "
                                     "use fewer neurons or channels",
                                     max_candidate_pair_count));
  };
  for (const Position& neuron : neurons) {
    Neighbours neighbours = finder.find_within_radius(neuron, parameters.radius_mm);
    std::erase_if(neighbours, [](const Neighbour& neighbour) { return neighbour.squared_distance_mm2 == 0; });
    add_candidates(candidates.neuron_targets, std::move(neighbours));
  }
  if (parameters.inputs == InputWiring::local) {
    for (const Position& channel : channels) {
      add_candidates(candidates.channel_targets,
                     finder.find_nearest(channel, 2 * static_cast<std::size_t>(parameters.fan_out)));
    }
  }
  candidates.input_scale = compute_input_scale(candidates.channel_targets, neurons.size());
  check_overflow(candidates, parameters);
  return candidates;
}

void connect_neuron(Cube& cube, std::uint32_t pre, const Neighbours& neighbours, const CubeParameters& parameters,
                    Random random) {
  cube.inhibitory_flags[pre] = random.draw_uniform() < parameters.inhibitory_fraction;
  const std::int32_t weight_factor = cube.inhibitory_flags[pre] ? -inhibition_factor : 1;
  for (const auto& [post, squared_distance_mm2] : neighbours) {
    if (random.draw_uniform() >= std::exp(-squared_distance_mm2 / (parameters.radius_mm * parameters.radius_mm)))
      continue;
    const double weight =
        random.draw_uniform() * parameters.cube_weight * weight_reference_mm / std::sqrt(squared_distance_mm2);
    cube.synapses.push_back({pre, post, weight_factor * to_fixed_point(std::min(weight, parameters.cube_cap))});
  }
}

void connect_channel(Cube& cube, std::size_t channel_index, Neighbours neighbours, const CubeParameters& parameters,
                     double scale, Random random) {
  const auto fan_out = static_cast<std::size_t>(parameters.fan_out);
  // Break ties in distance at random, because the index order of the neurons would favour one hemisphere.
  random.shuffle(neighbours);
  std::ranges::stable_sort(neighbours, {}, &Neighbour::squared_distance_mm2);
  neighbours.resize(2 * fan_out);
  random.shuffle(neighbours);
  for (std::size_t i = 0; i < neighbours.size(); ++i) {
    const std::size_t pre = cube.neurons.size() + i / fan_out * cube.channels.size() + channel_index;
    const double weight = (static_cast<double>(i % fan_out) + 0.5) / parameters.fan_out * parameters.input_weight;
    cube.synapses.push_back({static_cast<std::uint32_t>(pre), neighbours[i].neuron_index,
                             std::min(to_fixed_point(weight * scale), cube.input_cap)});
  }
}

}  // namespace

void check_cube(const CubeParameters& parameters, std::span<const Position> neurons,
                std::span<const Position> channels) {
  find_and_check_candidates(parameters, neurons, channels);
}

void CubeChecker::check(const CubeParameters& parameters, std::span<const Position> neurons,
                        std::span<const Position> channels) {
  const std::tuple key(parameters.radius_mm, parameters.inputs,
                       parameters.inputs == InputWiring::mixed ? parameters.fan_in : parameters.fan_out,
                       channels.size());
  if (const auto cache_entry = max_fan_in_cache_.find(key); cache_entry != max_fan_in_cache_.end()) {
    check_wiring_arguments(parameters, neurons, channels);
    const double excitation =
        (cache_entry->second.cube_synapse_count + compute_max_long_distance_fan_in(parameters, neurons.size())) *
        parameters.cube_cap;
    const double input = cache_entry->second.scaled_input_count * parameters.input_cap;
    // An upper bound on the value that check_overflow() computes for any neuron. Near the limit, run the exact check.
    const double bound =
        get_max_potential_magnitude(parameters, excitation + input, inhibition_factor * excitation + input);
    if (bound < max_potential - 1) return;
  }
  const SynapseCandidates candidates = find_and_check_candidates(parameters, neurons, channels);
  max_fan_in_cache_[key] = {std::ranges::max(compute_fan_in(candidates.neuron_targets, neurons.size())),
                            std::ranges::max(compute_input_fan_in(candidates, parameters)) * candidates.input_scale};
}

Cube build_network(std::span<const Position> neurons, std::span<const Position> channels,
                   std::span<const std::string> channel_ids, const CubeParameters& parameters, const Random& random,
                   std::span<const double> map_scores) {
  if (!map_scores.empty() && map_scores.size() != neurons.size())
    throw std::invalid_argument("`map_scores` must be empty or have one entry per neuron");
  if (channel_ids.size() != channels.size())
    throw std::invalid_argument("`channel_ids` must have one entry per channel");
  const SynapseCandidates candidates =
      find_and_check_candidates(apply_max_factors(parameters, map_scores), neurons, channels);
  Cube cube{.neurons = {neurons.begin(), neurons.end()},
            .inhibitory_flags = std::vector<bool>(neurons.size()),
            .channels = {channels.begin(), channels.end()},
            .cube_cap = to_fixed_point(parameters.cube_cap),
            .input_cap = to_fixed_point(parameters.input_cap * candidates.input_scale),
            .input_scale = to_fixed_point(candidates.input_scale),
            .neuron_factors = compute_neuron_factors(map_scores, parameters)};

  const Random neuron_random = random.fork("neurons");
  for (std::uint32_t pre = 0; pre < neurons.size(); ++pre) {
    connect_neuron(cube, pre, candidates.neuron_targets[pre], parameters, neuron_random.fork(pre));
  }
  add_long_distance_synapses(cube, parameters, random.fork("long_distance"));
  const auto cube_synapse_count = static_cast<std::ptrdiff_t>(cube.synapses.size());
  const Random channel_random = random.fork("channels");
  if (parameters.inputs == InputWiring::mixed) connect_mixed_inputs(cube, channel_ids, parameters, channel_random);
  for (std::size_t channel_index = 0; channel_index < candidates.channel_targets.size(); ++channel_index) {
    connect_channel(cube, channel_index, candidates.channel_targets[channel_index], parameters, candidates.input_scale,
                    channel_random.fork(channel_ids[channel_index]));
  }
  std::ranges::sort(cube.synapses.begin() + cube_synapse_count, cube.synapses.end(), {}, &Synapse::get_endpoints);
  return cube;
}

}  // namespace spikestudy
