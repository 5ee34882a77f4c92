#include "spikestudy/geometry/scalp_fit.hpp"

#include <Eigen/Geometry>
#include <Eigen/LU>
#include <algorithm>
#include <cmath>

namespace spikestudy {
namespace {

using Eigen::Matrix3d;
using Eigen::Vector3d;

/// Halfway between T7 and T8, level with Fpz and Oz on average.
constexpr Position head_centre{0, -15, 2};
constexpr double head_radius_mm = 100;

Vector3d to_vector(const Position& position) { return {position.x, position.y, position.z}; }
Position to_position(const Vector3d& vector) { return {vector.x(), vector.y(), vector.z()}; }
Vector3d compute_direction(const Position& position) {
  return (to_vector(position) - to_vector(head_centre)).normalized();
}

/// A known value of a vector field.
struct Anchor {
  Position position;
  Position value;
};

/// Interpolates the values of `anchors` at `position`, by inverse distance weighting with the power 4.
Position interpolate_anchors(std::span<const Anchor> anchors, const Position& position) {
  Position mean;
  double total_weight = 0;
  for (const auto& anchor : anchors) {
    const double squared_distance = compute_squared_distance(position, anchor.position) + 1e-9;
    const double weight = 1 / (squared_distance * squared_distance);
    mean = {mean.x + weight * anchor.value.x, mean.y + weight * anchor.value.y, mean.z + weight * anchor.value.z};
    total_weight += weight;
  }
  return {mean.x / total_weight, mean.y / total_weight, mean.z / total_weight};
}

/// Returns the point of the scalp in the direction of `offset` from `head_centre`.
Position project_to_scalp(const Vector3d& offset) {
  static const auto radius_anchors = [] {
    std::vector<Anchor> anchors;
    for (const auto& site : get_scalp_electrodes()) {
      const double radius = std::sqrt(compute_squared_distance(site.position, head_centre));
      anchors.push_back({to_position(compute_direction(site.position)), {radius, radius, radius}});
    }
    return anchors;
  }();
  const Vector3d direction = offset.normalized();
  const double radius = interpolate_anchors(radius_anchors, to_position(direction)).x;
  return round_position(to_position(to_vector(head_centre) + direction * radius));
}

struct Sphere {
  Vector3d centre;
  double relative_error;  ///< The RMS distance of the points from the surface, divided by the radius.
};

/// An algebraic least-squares fit, regularized towards `prior_centre`. The prior determines the centre along any axis
/// that `points` do not constrain, as when they form a ring.
Sphere fit_sphere(std::span<const Vector3d> points, const Vector3d& prior_centre) {
  // The ratio of the radial error of an electrode (5 mm) to the uncertainty of the prior (25 mm), squared.
  constexpr double prior_weight = 0.04 * head_radius_mm * head_radius_mm;
  const auto count = static_cast<double>(points.size());
  Vector3d mean = Vector3d::Zero();
  for (const auto& point : points) mean += point / count;
  Matrix3d normal_matrix = Matrix3d::Identity() * prior_weight;
  Vector3d right_hand_side = prior_centre * prior_weight;
  for (const auto& point : points) {
    normal_matrix += (point - mean) * (point - mean).transpose();
    right_hand_side += (point - mean) * (point.squaredNorm() / 2);
  }
  const Vector3d centre = normal_matrix.inverse() * right_hand_side;
  double radius = 0;
  for (const auto& point : points) radius += (point - centre).norm() / count;
  double variance = 0;
  for (const auto& point : points) {
    const double error = (point - centre).norm() - radius;
    variance += error * error / count;
  }
  return {centre, std::sqrt(variance) / radius};
}

/// Rotates `vector` about the x axis, from +y towards +z, by the angle whose sine is `sine`.
Vector3d rotate_about_x_axis(const Vector3d& vector, double sine) {
  const double cosine = std::sqrt(1 - sine * sine);
  return {vector.x(), cosine * vector.y() - sine * vector.z(), sine * vector.y() + cosine * vector.z()};
}

}  // namespace

std::optional<std::vector<Position>> fit_to_scalp_by_landmarks(std::span<const Position> points,
                                                               std::span<const Landmark> landmarks) {
  constexpr std::size_t min_landmark_count = 8;
  constexpr double min_spread_mm = 12;
  constexpr double max_error_mm = 20;
  if (landmarks.size() < min_landmark_count) return std::nullopt;
  const auto count = static_cast<double>(landmarks.size());
  Vector3d source_mean = Vector3d::Zero();
  Vector3d target_mean = Vector3d::Zero();
  for (const auto& landmark : landmarks) {
    source_mean += to_vector(landmark.measured_position) / count;
    target_mean += to_vector(landmark.talairach_position) / count;
  }
  Matrix3d source_covariance = Matrix3d::Zero();
  Matrix3d target_covariance = Matrix3d::Zero();
  Matrix3d cross_covariance = Matrix3d::Zero();
  for (const auto& landmark : landmarks) {
    const Vector3d source = to_vector(landmark.measured_position) - source_mean;
    const Vector3d target = to_vector(landmark.talairach_position) - target_mean;
    source_covariance += source * source.transpose() / count;
    target_covariance += target * target.transpose() / count;
    cross_covariance += target * source.transpose() / count;
  }
  // The reciprocal of this trace is a lower bound on the landmarks' variance along any direction.
  const double precision = target_covariance.inverse().trace();
  if (!std::isfinite(precision) || precision <= 0 || precision * min_spread_mm * min_spread_mm > 1) return std::nullopt;

  const Matrix3d linear_part = cross_covariance * source_covariance.inverse();
  const auto transform_point = [&](const Position& point) -> Vector3d {
    return linear_part * (to_vector(point) - source_mean) + target_mean;
  };
  double squared_error = 0;
  std::vector<Anchor> residuals;
  for (const auto& landmark : landmarks) {
    const Vector3d transformed_point = transform_point(landmark.measured_position);
    const Vector3d residual = to_vector(landmark.talairach_position) - transformed_point;
    squared_error += residual.squaredNorm() / count;
    residuals.push_back({to_position(transformed_point), to_position(residual)});
  }
  if (!std::isfinite(squared_error) || squared_error > max_error_mm * max_error_mm) return std::nullopt;
  std::vector<Position> fitted_points;
  fitted_points.reserve(points.size());
  for (const auto& point : points) {
    const Vector3d transformed_point = transform_point(point);
    const Vector3d residual = to_vector(interpolate_anchors(residuals, to_position(transformed_point)));
    fitted_points.push_back(project_to_scalp(transformed_point + residual - to_vector(head_centre)));
  }
  return fitted_points;
}

Position transform_to_head_frame(const Position& point, const Fiducials& fiducials) {
  const Vector3d left_ear = to_vector(fiducials.left_preauricular);
  const Vector3d nasion = to_vector(fiducials.nasion);
  const Vector3d x_axis = (to_vector(fiducials.right_preauricular) - left_ear).normalized();
  const Vector3d origin = left_ear + x_axis * x_axis.dot(nasion - left_ear);
  const Vector3d y_axis = (nasion - origin).normalized();
  const Vector3d offset = to_vector(point) - origin;
  return {offset.dot(x_axis), offset.dot(y_axis), offset.dot(x_axis.cross(y_axis))};
}

std::vector<Position> fit_to_scalp_by_sphere(std::span<const Position> points, HeadFrame frame) {
  constexpr Position centre_in_head_frame{0, 5, 40};
  constexpr double head_frame_pitch_sine = 0.156;  // 9 degrees, by the fiducials of the 10-05 montage.
  constexpr double mni_pitch_sine = 0.08;
  constexpr double max_idealized_error = 0.015;
  double mean_norm = 0;
  for (const auto& point : points) mean_norm += to_vector(point).norm() / static_cast<double>(points.size());
  std::vector<Vector3d> scaled_points;
  scaled_points.reserve(points.size());
  for (const auto& point : points) scaled_points.emplace_back(to_vector(point) * (head_radius_mm / mean_norm));

  // In a manufacturer's spherical layout, Fpz and Oz lie in the horizontal plane regardless of the declared coordinate
  // system, and the centre is often the origin.
  const bool is_centred = std::ranges::all_of(scaled_points, [](const Vector3d& point) {
    return std::abs(point.norm() / head_radius_mm - 1) < max_idealized_error;
  });
  const auto prior_centre = to_vector(frame == HeadFrame::fiducials ? centre_in_head_frame : head_centre);
  const auto sphere = is_centred ? Sphere{Vector3d::Zero(), 0} : fit_sphere(scaled_points, prior_centre);
  double pitch_sine = 0;
  if (sphere.relative_error > max_idealized_error && frame != HeadFrame::talairach) {
    pitch_sine = frame == HeadFrame::mni ? mni_pitch_sine : head_frame_pitch_sine;
  }
  std::vector<Position> fitted_points;
  fitted_points.reserve(points.size());
  for (const auto& point : scaled_points)
    fitted_points.push_back(project_to_scalp(rotate_about_x_axis(point - sphere.centre, pitch_sine)));
  return fitted_points;
}

Position compute_head_direction(const Position& position) {
  const auto direction = compute_direction(position);
  return {direction.x(), direction.y(), direction.z()};
}

double compute_direction_cosine(const Position& first, const Position& second) {
  return compute_direction(first).dot(compute_direction(second));
}

}  // namespace spikestudy
