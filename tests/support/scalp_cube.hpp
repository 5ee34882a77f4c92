#pragma once

#include <string>
#include <vector>

#include "spikestudy/cube/cube.hpp"
#include "spikestudy/geometry/electrodes.hpp"

namespace spikestudy::test {

inline const std::vector<std::string> ten_twenty_channels{"Fp1", "Fp2", "F7", "F3", "Fz", "F4", "F8", "T7", "C3", "Cz",
                                                          "C4",  "T8",  "P7", "P3", "Pz", "P4", "P8", "O1", "O2"};

/// Builds a cube on the brain template, with one input neuron for each of `electrode_names`.
inline Cube build_scalp_cube(const std::vector<std::string>& electrode_names, const CubeParameters& parameters = {},
                             std::uint64_t seed = 1) {
  std::vector<Position> positions;
  positions.reserve(electrode_names.size());
  for (const std::string& name : electrode_names) positions.push_back(find_electrode(name).value().position);
  return build_network(get_template_neurons(), positions, electrode_names, parameters, Random(seed));
}

}  // namespace spikestudy::test
