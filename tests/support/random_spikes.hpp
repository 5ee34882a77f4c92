#pragma once

#include <span>

#include "spikestudy/cube/spikes.hpp"
#include "spikestudy/random/random.hpp"

namespace spikestudy::test {

/// Generates spikes in which input neuron i fires independently in each time step with probability `probabilities[i]`.
inline Spikes generate_random_spikes(std::span<const double> probabilities, std::size_t step_count, Random& random) {
  Spikes spikes;
  for (std::size_t step = 0; step < step_count; ++step) {
    for (std::uint32_t input = 0; input < probabilities.size(); ++input) {
      if (random.draw_uniform() < probabilities[input]) spikes.neurons.push_back(input);
    }
    spikes.finish_step();
  }
  return spikes;
}

}  // namespace spikestudy::test
