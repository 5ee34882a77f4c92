#include "long_distance_wiring.hpp"

#include <algorithm>
#include <cmath>

#include "spikestudy/common/progress.hpp"

namespace spikestudy {

double compute_max_long_distance_fan_in(const CubeParameters& parameters, std::size_t neuron_count) {
  if (parameters.long_distance_probability == 0) return 0;
  // The limit makes the overflow check hold for every seed. By Bernstein's inequality, a binomial count exceeds it with
  // a probability below 1e-13.
  const auto source_count = static_cast<double>(neuron_count);
  const double mean = parameters.long_distance_probability * source_count;
  return std::min(source_count, std::ceil(mean + 8 * std::sqrt(mean) + 20));
}

void add_long_distance_synapses(Cube& cube, const CubeParameters& parameters, const Random& random) {
  if (parameters.long_distance_probability == 0) return;
  const auto local_synapse_count = std::ssize(cube.synapses);
  const double max_fan_in = compute_max_long_distance_fan_in(parameters, cube.neurons.size());
  const double log_failure_probability = std::log1p(-parameters.long_distance_probability);
  for (std::uint32_t post = 0; post < cube.neurons.size(); ++post) {
    report_progress();
    Random neuron_random = random.fork(post);
    double source_index = -1;
    for (int fan_in = 0; fan_in < max_fan_in;) {
      // The gaps between the successes of independent trials are geometrically distributed.
      source_index += 1 + std::floor(std::log1p(-neuron_random.draw_uniform()) / log_failure_probability);
      if (source_index >= static_cast<double>(cube.neurons.size())) break;
      const auto pre = static_cast<std::uint32_t>(source_index);
      const double squared_distance_mm2 = compute_squared_distance(cube.neurons[pre], cube.neurons[post]);
      if (squared_distance_mm2 <= parameters.radius_mm * parameters.radius_mm) continue;
      const std::int32_t weight =
          to_fixed_point(std::min(neuron_random.draw_uniform() * parameters.cube_weight, parameters.cube_cap));
      cube.synapses.push_back({pre, post, cube.inhibitory_flags[pre] ? -inhibition_factor * weight : weight});
      ++fan_in;
    }
  }
  const auto first_added_synapse = cube.synapses.begin() + local_synapse_count;
  std::ranges::sort(first_added_synapse, cube.synapses.end(), {}, &Synapse::get_endpoints);
  std::ranges::inplace_merge(cube.synapses, first_added_synapse, {}, &Synapse::get_endpoints);
}

}  // namespace spikestudy
