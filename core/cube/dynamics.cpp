#include <algorithm>
#include <cmath>
#include <limits>

#include "spikestudy/cube/kernel.hpp"
#include "spikestudy/cube/parameter_map.hpp"

namespace spikestudy {
namespace {

constexpr double stdp_decay_steps = 10;

StdpTable make_stdp_table(double rate, std::int32_t max_cap) {
  StdpTable table{};
  for (std::int32_t delay = 1; delay <= stdp_window; ++delay) {
    // A change of `max_cap` already moves any weight to its bound, so the limit alters no result and prevents overflow.
    const double change = rate * std::exp(-(delay - 1) / stdp_decay_steps);
    table[delay] = to_fixed_point(std::min(change, max_cap / weight_unit));
  }
  return table;
}

std::int64_t multiply_fixed_point(std::int64_t value, std::int32_t factor) {
  return value * factor / to_fixed_point(1);
}

}  // namespace

Dynamics make_dynamics(const Cube& cube, const CubeParameters& parameters, std::size_t training_step_count) {
  const auto step_count = static_cast<double>(std::max<std::size_t>(training_step_count, 1));
  // The rate is multiplied by `input_scale`, because scaled-down input weights would otherwise all saturate at their
  // cap.
  const double rate =
      parameters.stdp_rate.value_or(parameters.learning / step_count * (cube.input_scale / weight_unit));
  const std::int32_t max_cap = std::max(cube.cube_cap, cube.input_cap);
  return {.threshold = to_fixed_point(parameters.threshold),
          .leak = to_fixed_point(parameters.leak),
          .refractory_steps = parameters.refractory,
          .potentiation = make_stdp_table(rate, max_cap),
          .depression = make_stdp_table(rate * parameters.depression_ratio, max_cap),
          .model = parameters.model,
          .excitatory_type = parameters.excitatory_type,
          .inhibitory_type = parameters.inhibitory_type};
}

std::int32_t compute_neuron_threshold(const Cube& cube, const Dynamics& dynamics, std::size_t neuron) {
  if (cube.neuron_factors.empty()) return dynamics.threshold;
  return std::max(
      1, static_cast<std::int32_t>(multiply_fixed_point(dynamics.threshold, cube.neuron_factors[neuron].threshold)));
}

std::int32_t compute_neuron_leak(const Cube& cube, const Dynamics& dynamics, std::size_t neuron) {
  if (cube.neuron_factors.empty()) return dynamics.leak;
  return static_cast<std::int32_t>(multiply_fixed_point(dynamics.leak, cube.neuron_factors[neuron].leak));
}

bool can_overflow(const Cube& cube, const Dynamics& dynamics) {
  const NeuronFactors max_factors = find_max_factors(cube.neuron_factors);
  const auto range = dynamics.model->get_potential_range(
      static_cast<double>(multiply_fixed_point(dynamics.threshold, max_factors.threshold)),
      static_cast<double>(multiply_fixed_point(dynamics.leak, max_factors.leak)));
  std::vector<std::int64_t> max_potentials(cube.neurons.size(), std::llround(range.upper_bound));
  std::vector<std::int64_t> min_potentials(cube.neurons.size(), std::llround(range.lower_bound));
  for (const auto& [pre, post, weight] : cube.synapses) {
    (weight < 0 ? min_potentials : max_potentials)[post] +=
        weight < 0 || cube.is_inhibitory(pre) ? weight : cube.get_weight_cap(pre);
  }
  const auto exceeds_int32 = [](std::int64_t value) {
    return std::abs(value) > std::numeric_limits<std::int32_t>::max();
  };
  return exceeds_int32(std::int64_t{std::max(cube.cube_cap, cube.input_cap)} +
                       std::ranges::max(dynamics.potentiation)) ||
         std::ranges::any_of(max_potentials, exceeds_int32) || std::ranges::any_of(min_potentials, exceeds_int32);
}

}  // namespace spikestudy
