#include "spikestudy/geometry/voxels.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <cmath>
#include <numeric>

namespace spikestudy {
namespace {

/// Cells are twice as wide as `tolerance_mm`, so a search covers two of them on each axis.
double compute_cell_index(double coordinate) { return std::floor(coordinate / (2 * PositionIndex::tolerance_mm)); }

Eigen::Affine3d make_icbm2tal_transform() {
  return Eigen::Affine3d(Eigen::Matrix4d{{0.9357, 0.0029, -0.0072, -1.0423},
                                         {-0.0065, 0.9396, -0.0726, -1.3940},
                                         {0.0103, 0.0752, 0.8967, 3.6475},
                                         {0, 0, 0, 1}});
}

Position apply_affine(const Eigen::Affine3d& transform, const Position& position) {
  const Eigen::Vector3d result = transform * Eigen::Vector3d(position.x, position.y, position.z);
  return round_position({result.x(), result.y(), result.z()});
}

}  // namespace

Position apply_icbm2tal(const Position& mni_position) { return apply_affine(make_icbm2tal_transform(), mni_position); }

Position apply_tal2icbm(const Position& talairach_position) {
  static const Eigen::Affine3d transform = make_icbm2tal_transform().inverse();
  return apply_affine(transform, talairach_position);
}

Position convert_mni_to_talairach(const Position& mni_position) {
  return round_position({0.9357 * mni_position.x, 0.9396 * mni_position.y - 0.0726 * mni_position.z - 1.3940,
                         0.0752 * mni_position.y + 0.8967 * mni_position.z + 3.6475});
}

bool is_within_mni_bounds(std::span<const Position> points) {
  constexpr BoundingBox bounds{{-97, -133, -79}, {97, 97, 115}};
  const auto is_inside = [&](const Position& point) {
    return std::ranges::all_of(position_axes, [&](auto axis) {
      return point.*axis >= bounds.min_corner.*axis && point.*axis <= bounds.max_corner.*axis;
    });
  };
  return std::ranges::count_if(points, is_inside) * 2 > std::ssize(points);
}

std::vector<Position> shrink_to_bounds(std::span<const Position> points, std::span<const Position> target_points) {
  const BoundingBox source_bounds = compute_bounding_box(points);
  const BoundingBox target_bounds = compute_bounding_box(target_points);
  std::vector<Position> fitted_points(points.begin(), points.end());
  for (const auto axis : position_axes) {
    const double width = source_bounds.max_corner.*axis - source_bounds.min_corner.*axis;
    const double available_width = target_bounds.max_corner.*axis - target_bounds.min_corner.*axis;
    const double scale = width > available_width ? available_width / width : 1;
    for (Position& point : fitted_points) {
      point.*axis =
          std::midpoint(target_bounds.min_corner.*axis, target_bounds.max_corner.*axis) +
          scale * (point.*axis - std::midpoint(source_bounds.min_corner.*axis, source_bounds.max_corner.*axis));
    }
  }
  std::ranges::transform(fitted_points, fitted_points.begin(), round_position);
  return fitted_points;
}

PositionIndex::PositionIndex(std::vector<Position> positions) : positions_(std::move(positions)) {
  for (std::size_t index = 0; index < positions_.size(); ++index) {
    const auto& [x, y, z] = positions_[index];
    cells_.emplace(CellIndex{compute_cell_index(x), compute_cell_index(y), compute_cell_index(z)}, index);
  }
}

std::optional<std::size_t> PositionIndex::find_nearest(const Position& position) const {
  std::optional<std::size_t> nearest_index;
  double min_squared_distance = tolerance_mm * tolerance_mm;
  for (unsigned corner = 0; corner < 8; ++corner) {
    CellIndex cell{};
    for (std::size_t axis = 0; axis < cell.size(); ++axis) {
      const double offset = ((corner >> axis) & 1U) != 0 ? tolerance_mm : -tolerance_mm;
      cell[axis] = compute_cell_index(position.*position_axes[axis] + offset);
    }
    for (auto [entry, end] = cells_.equal_range(cell); entry != end; ++entry) {
      const double squared_distance = compute_squared_distance(positions_[entry->second], position);
      if (squared_distance >= min_squared_distance) continue;
      min_squared_distance = squared_distance;
      nearest_index = entry->second;
    }
  }
  return nearest_index;
}

}  // namespace spikestudy
