#include "spikestudy/readers/volume.hpp"

#include <fmt/format.h>

#include <cmath>

#include "io/nifti_image.hpp"
#include "spikestudy/common/error.hpp"

namespace spikestudy {

VoxelLocator::VoxelLocator(const NiftiImage& image, const std::string& path)
    : declared_space_(image.get_coordinate_space()), shape_(image.get_spatial_shape()) {
  const auto inverse = nifti_dmat44_inverse(image.get_affine_matrix());
  if (image.get_xform_code() == 0 || !image.has_valid_affine() || inverse.m[3][3] == 0)
    throw InputError(path, "has no valid sform or qform, so the positions of its voxels are unknown");
  for (std::size_t i = 0; i < 12; ++i) inverse_affine_[i / 4][i % 4] = inverse.m[i / 4][i % 4];
}

std::optional<std::size_t> VoxelLocator::find_voxel_index(const Position& position) const {
  // Makes the result on a voxel boundary independent of rounding errors and of the direction of the image's axes.
  constexpr double tie_offset_mm = 1e-3;
  std::size_t voxel_index = 0;
  for (const std::size_t axis : {2U, 1U, 0U}) {
    double coordinate = inverse_affine_[axis][3];
    for (std::size_t k = 0; k < 3; ++k)
      coordinate += inverse_affine_[axis][k] * (position.*position_axes[k] + tie_offset_mm);
    const double index = std::round(coordinate);
    const bool is_inside = index >= 0 && index < static_cast<double>(shape_[axis]);
    if (!is_inside) return std::nullopt;
    voxel_index = voxel_index * shape_[axis] + static_cast<std::size_t>(index);
  }
  return voxel_index;
}

ScalarVolume::ScalarVolume(const std::filesystem::path& file) {
  NiftiImage image(file);
  if (image.get_volume_count() > 1) {
    throw InputError(file.string(), fmt::format("has {} volumes; use a 3-D image, such as one of them or their mean",
                                                image.get_volume_count()));
  }
  locator = VoxelLocator(image, file.string());
  const auto volume = image.read_volume(0);
  values.resize(image.get_voxel_count());
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = image.decode_value(volume, i);
}

}  // namespace spikestudy
