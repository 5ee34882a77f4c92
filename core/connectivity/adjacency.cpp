#include "spikestudy/connectivity/adjacency.hpp"

#include <algorithm>
#include <array>
#include <boost/polygon/voronoi.hpp>
#include <cmath>
#include <map>
#include <sstream>

#include "spikestudy/geometry/scalp_fit.hpp"

namespace spikestudy {
namespace {

/// Returns the projected position in units of 0.1 milliradians, because the triangulation needs integers.
std::pair<int, int> project_electrode(const Electrode& electrode) {
  const auto [x, y, z] = compute_head_direction(electrode.position);
  const double radius = 1e4 * std::atan2(std::hypot(x, y), z);
  const double azimuth = std::atan2(y, x);
  return {static_cast<int>(std::lround(radius * std::cos(azimuth))),
          static_cast<int>(std::lround(radius * std::sin(azimuth)))};
}

}  // namespace

std::vector<std::vector<std::size_t>> find_scalp_adjacency(std::span<const Electrode> electrodes) {
  std::map<std::pair<int, int>, std::vector<std::size_t>> indices_by_point;
  for (std::size_t i = 0; i < electrodes.size(); ++i) indices_by_point[project_electrode(electrodes[i])].push_back(i);

  std::vector<std::vector<std::size_t>> adjacency(electrodes.size());
  const auto add_neighbors = [&](std::span<const std::size_t> indices, std::span<const std::size_t> neighbors) {
    for (const auto index : indices) std::ranges::remove_copy(neighbors, std::back_inserter(adjacency[index]), index);
  };
  boost::polygon::default_voronoi_builder builder;
  std::vector<std::span<const std::size_t>> point_indices;
  for (const auto& [point, indices] : indices_by_point) {
    builder.insert_point(point.first, point.second);
    point_indices.emplace_back(indices);
    add_neighbors(indices, indices);
  }
  // Two points share a Delaunay edge if their Voronoi cells share an edge, which the diagram lists in both directions.
  boost::polygon::voronoi_diagram<double> diagram;
  builder.construct(&diagram);
  for (const auto& edge : diagram.edges())
    add_neighbors(point_indices[edge.cell()->source_index()], point_indices[edge.twin()->cell()->source_index()]);
  std::ranges::for_each(adjacency, std::ranges::sort);
  return adjacency;
}

std::vector<std::vector<std::size_t>> find_voxel_adjacency(std::span<const std::string> labels) {
  std::map<std::array<long, 3>, std::size_t> indices_by_voxel;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    std::array<long, 3> voxel{};
    std::istringstream stream(labels[i]);
    if (!(((stream >> voxel[0]).ignore() >> voxel[1]).ignore() >> voxel[2]) || !stream.eof()) return {};
    indices_by_voxel.emplace(voxel, i);
  }
  std::vector<std::vector<std::size_t>> adjacency(labels.size());
  for (const auto& [voxel, index] : indices_by_voxel) {
    for (std::size_t axis = 0; axis < voxel.size(); ++axis) {
      auto next_voxel = voxel;
      ++next_voxel[axis];
      const auto neighbor = indices_by_voxel.find(next_voxel);
      if (neighbor == indices_by_voxel.end()) continue;
      adjacency[index].push_back(neighbor->second);
      adjacency[neighbor->second].push_back(index);
    }
  }
  std::ranges::for_each(adjacency, std::ranges::sort);
  return adjacency;
}

}  // namespace spikestudy
