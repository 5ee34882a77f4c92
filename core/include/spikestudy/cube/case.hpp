#pragma once

// Case directories: a network and its input spikes as text files, so that other simulators can run the same simulation.
// docs/method/model.md describes the files.

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "spikestudy/cube/kernel.hpp"

namespace spikestudy {

struct CubeCase {
  Cube cube;  ///< Its channels have no positions.
  Dynamics dynamics;
  std::vector<Spikes> samples;
  std::vector<std::size_t> synapse_index_by_row;  ///< For each row of synapses.csv, its index in the cube.
};

/// Reads the case in `directory`. Throws an InputError with the file and line if the case is invalid or could overflow.
CubeCase read_case(const std::filesystem::path& directory);

/// Return the contents of weights.csv and activity.csv. Each of `activities` must have one time bin.
std::string format_weights_csv(const CubeCase& trained_case);
std::string format_activity_csv(std::span<const Activity> activities);

}  // namespace spikestudy
