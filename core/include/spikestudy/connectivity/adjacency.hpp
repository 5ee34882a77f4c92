#pragma once

// Each function returns the indices of every channel's neighbours, in ascending order.

#include <string>
#include <vector>

#include "spikestudy/geometry/electrodes.hpp"

namespace spikestudy {

/// Joins the electrodes by the Delaunay triangulation of their azimuthal equidistant projection, as MNE does.
/// Electrodes at the same position are neighbours, and share their other neighbours.
std::vector<std::vector<std::size_t>> find_scalp_adjacency(std::span<const Electrode> electrodes);

/// Joins the voxels that share a face. `labels` are their indices, as in "12_30_4". Returns an empty vector if a label
/// has another form.
std::vector<std::vector<std::size_t>> find_voxel_adjacency(std::span<const std::string> labels);

}  // namespace spikestudy
