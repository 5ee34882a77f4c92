#pragma once

#include <map>
#include <span>
#include <tuple>

#include "spikestudy/cube/parameters.hpp"
#include "spikestudy/geometry/geometry.hpp"

namespace spikestudy {

/// Performs check_cube() for the many points of a sweep, and caches the fan-in to avoid repeating the neighbour search.
class CubeChecker {
 public:
  /// Throws as check_cube() does. All calls must pass the same `neurons`, and a prefix of the same list as `channels`.
  void check(const CubeParameters& parameters, std::span<const Position> neurons, std::span<const Position> channels);

 private:
  /// The maximum numbers of synapses that any neuron could receive. The input count is multiplied by the input scale.
  struct MaxFanIn {
    double cube_synapse_count = 0;  ///< Without long-distance synapses.
    double scaled_input_count = 0;
  };

  /// Keyed by `radius_mm`, `inputs`, `fan_in` or `fan_out`, and the number of channels.
  std::map<std::tuple<double, InputWiring, int, std::size_t>, MaxFanIn> max_fan_in_cache_;
};

}  // namespace spikestudy
