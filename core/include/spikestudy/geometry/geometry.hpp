#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "spikestudy/common/fields.hpp"

namespace spikestudy {

/// A point in Talairach space, in millimetres. The axes point right (x), anterior (y) and superior (z).
struct Position {
  double x = 0;
  double y = 0;
  double z = 0;

  Fields fields() {
    return {{"x", x, "Millimetres to the right."}, {"y", y, "Millimetres to the front."}, {"z", z, "Millimetres up."}};
  }
  bool operator==(const Position&) const = default;
};

inline constexpr std::array position_axes{&Position::x, &Position::y, &Position::z};

inline double compute_squared_distance(const Position& a, const Position& b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) + (a.z - b.z) * (a.z - b.z);
}

/// Rounds each coordinate to 0.01 mm, so that a computed position gives the same job key on every CPU.
Position round_position(Position position);

/// The minimum and maximum coordinate on each axis.
struct BoundingBox {
  Position min_corner;
  Position max_corner;
};

/// `points` must not be empty.
BoundingBox compute_bounding_box(std::span<const Position> points);

/// Returns the brain template: 1471 neurons on a 10 mm grid, mirror-symmetric in x.
const std::vector<Position>& get_template_neurons();

/// Returns a 10 mm grid of `x_count` by `y_count` by `z_count` neurons, centred on the origin.
std::vector<Position> make_box_neurons(std::size_t x_count, std::size_t y_count, std::size_t z_count);

/// Scales and translates each axis so that `points` have the bounding box of `target_points`, which must not be empty.
/// On an axis where all `points` are equal, they are moved to the centre of that box.
std::vector<Position> scale_to_bounds(std::span<const Position> points, std::span<const Position> target_points);

}  // namespace spikestudy
