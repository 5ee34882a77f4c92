#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "spikestudy/geometry/geometry.hpp"
#include "spikestudy/readers/recording.hpp"

namespace spikestudy {

class NiftiImage;

/// Maps positions to the voxels of a NIfTI image.
class VoxelLocator {
 public:
  VoxelLocator() = default;
  /// Throws an InputError that names `path` if `image` has no invertible affine.
  VoxelLocator(const NiftiImage& image, const std::string& path);

  /// Returns the space that the image's header declares.
  CoordinateSpace get_declared_space() const { return declared_space_; }

  /// Returns the linear index, in which x varies fastest, of the voxel that contains `position`, or std::nullopt
  /// outside the image. A point on the boundary of two voxels belongs to the right, anterior or superior one.
  std::optional<std::size_t> find_voxel_index(const Position& position) const;

 private:
  CoordinateSpace declared_space_ = CoordinateSpace::unknown;
  std::array<std::size_t, 3> shape_{};
  std::array<std::array<double, 4>, 3> inverse_affine_{};  ///< From millimetres to voxel indices.
};

/// A 3-D NIfTI image of real values.
struct ScalarVolume {
  /// Throws InputError if `file` is invalid, or has several volumes.
  explicit ScalarVolume(const std::filesystem::path& file);

  VoxelLocator locator;
  std::vector<double> values;  ///< Indexed by VoxelLocator::find_voxel_index().
};

}  // namespace spikestudy
