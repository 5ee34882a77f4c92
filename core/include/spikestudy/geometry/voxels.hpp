#pragma once

#include <map>
#include <optional>

#include "spikestudy/geometry/geometry.hpp"

namespace spikestudy {

/// Applies the transform of Lancaster et al. (2007) without the terms that break left-right symmetry. The result is
/// mirror-symmetric, like the brain template.
Position convert_mni_to_talairach(const Position& mni_position);

/// Converts from MNI to Talairach space by the complete pooled transform of Lancaster et al. (2007). Like its inverse,
/// it rounds the result by round_position().
Position apply_icbm2tal(const Position& mni_position);
/// The inverse of apply_icbm2tal().
Position apply_tal2icbm(const Position& talairach_position);

/// Returns whether more than half of `points` lie in the bounding box of the MNI template.
bool is_within_mni_bounds(std::span<const Position> points);

/// Centres `points` in the bounding box of `target_points`, and scales down each axis on which they exceed it. No axis
/// is scaled up. Neither span may be empty.
std::vector<Position> shrink_to_bounds(std::span<const Position> points, std::span<const Position> target_points);

/// Finds voxels by their position, regardless of the order and direction of an image's axes.
class PositionIndex {
 public:
  static constexpr double tolerance_mm = 0.5;

  explicit PositionIndex(std::vector<Position> positions);

  /// Returns the index of the nearest position within `tolerance_mm`, or std::nullopt if there is none.
  std::optional<std::size_t> find_nearest(const Position& position) const;

 private:
  using CellIndex = std::array<double, 3>;

  std::vector<Position> positions_;
  std::multimap<CellIndex, std::size_t> cells_;
};

}  // namespace spikestudy
