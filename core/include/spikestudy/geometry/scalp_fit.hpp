#pragma once

// Maps electrode positions from a cap's or a digitiser's coordinate system, in any unit, onto the scalp of the 10-05
// montage. The results are rounded by round_position(), because they are hashed into job keys.

#include <optional>

#include "spikestudy/geometry/electrodes.hpp"

namespace spikestudy {

/// A point whose position is known in both coordinate systems.
struct Landmark {
  Position measured_position;
  Position talairach_position;
};

/// Applies the least-squares affine transform of `landmarks` to `points`, and adds the landmarks' interpolated
/// residuals. Returns std::nullopt if there are fewer than 8 landmarks, if they are nearly coplanar, or if the RMS
/// error exceeds 20 mm.
std::optional<std::vector<Position>> fit_to_scalp_by_landmarks(std::span<const Position> points,
                                                               std::span<const Landmark> landmarks);

/// The anatomical points that define a head coordinate system.
struct Fiducials {
  Position nasion;
  Position left_preauricular;
  Position right_preauricular;
};

/// Transforms to the head coordinate system: the origin lies between the ears, x points to the right ear and y to the
/// nasion.
Position transform_to_head_frame(const Position& point, const Fiducials& fiducials);

/// The convention that defines the origin and the horizontal plane of a right-anterior-superior coordinate system.
enum class HeadFrame { fiducials, mni, talairach };

/// Projects each point onto the scalp along its direction from the centre of the best-fitting sphere. At least one of
/// `points` must differ from the origin.
std::vector<Position> fit_to_scalp_by_sphere(std::span<const Position> points, HeadFrame frame);

/// Returns the unit vector from the centre of the head towards a Talairach position.
Position compute_head_direction(const Position& position);

/// Returns the cosine of the angle between two Talairach positions, measured at the centre of the head.
double compute_direction_cosine(const Position& first, const Position& second);

}  // namespace spikestudy
