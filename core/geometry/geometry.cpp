#include "spikestudy/geometry/geometry.hpp"

#include <algorithm>
#include <cmath>

namespace spikestudy {

Position round_position(Position position) {
  // Adding 0 turns -0 into 0.
  for (const auto axis : position_axes) position.*axis = std::round(position.*axis * 100) / 100 + 0.0;
  return position;
}

BoundingBox compute_bounding_box(std::span<const Position> points) {
  BoundingBox bounds{points.front(), points.front()};
  for (const Position& point : points) {
    for (const auto axis : position_axes) {
      bounds.min_corner.*axis = std::min(bounds.min_corner.*axis, point.*axis);
      bounds.max_corner.*axis = std::max(bounds.max_corner.*axis, point.*axis);
    }
  }
  return bounds;
}

const std::vector<Position>& get_template_neurons() {
  static const std::vector<Position> neurons{
#include "template_talairach_1471.inc"
  };
  return neurons;
}

std::vector<Position> make_box_neurons(std::size_t x_count, std::size_t y_count, std::size_t z_count) {
  constexpr double spacing_mm = 10;
  const auto compute_coordinate = [](std::size_t index, std::size_t count) {
    return spacing_mm * (static_cast<double>(index) - static_cast<double>(count - 1) / 2);
  };
  std::vector<Position> neurons;
  for (std::size_t x = 0; x < x_count; ++x) {
    for (std::size_t y = 0; y < y_count; ++y) {
      for (std::size_t z = 0; z < z_count; ++z) {
        neurons.push_back(
            {compute_coordinate(x, x_count), compute_coordinate(y, y_count), compute_coordinate(z, z_count)});
      }
    }
  }
  return neurons;
}

std::vector<Position> scale_to_bounds(std::span<const Position> points, std::span<const Position> target_points) {
  if (points.empty()) return {};
  const BoundingBox source_bounds = compute_bounding_box(points);
  const BoundingBox target_bounds = compute_bounding_box(target_points);
  std::vector<Position> fitted_points(points.begin(), points.end());
  for (const auto axis : position_axes) {
    const double width = source_bounds.max_corner.*axis - source_bounds.min_corner.*axis;
    for (Position& point : fitted_points) {
      point.*axis = std::lerp(target_bounds.min_corner.*axis, target_bounds.max_corner.*axis,
                              width > 0 ? (point.*axis - source_bounds.min_corner.*axis) / width : 0.5);
    }
  }
  return fitted_points;
}

}  // namespace spikestudy
