// fMRI recordings in 4-D NIfTI images, and their masks.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/limits.hpp"
#include "io/nifti_image.hpp"
#include "recording_file.hpp"
#include "spikestudy/common/error.hpp"
#include "support/sidecars.hpp"
#include "text/cell.hpp"

namespace spikestudy {
namespace {

std::vector<std::size_t> list_all_voxels(const NiftiImage& image) {
  std::vector<std::size_t> voxel_indices(image.get_voxel_count());
  std::iota(voxel_indices.begin(), voxel_indices.end(), 0);
  return voxel_indices;
}

void check_mask_alignment(const NiftiImage& mask, const std::string& mask_path, const NiftiImage& image) {
  if (mask.get_spatial_shape() != image.get_spatial_shape() || mask.get_volume_count() != 1) {
    throw InputError(
        "", fmt::format(
                "has volumes of {} voxels, but the mask {} is {}; resample the mask to a single volume of that shape",
                fmt::join(image.get_spatial_shape(), " x "), mask_path, fmt::join(mask.get_grid().shape, " x ")));
  }
  if (mask.get_xform_code() == 0 || image.get_xform_code() == 0) return;  // One of them declares no affine transform.
  const auto image_affine = image.get_grid().affine;
  const auto mask_affine = mask.get_grid().affine;
  for (std::size_t i = 0; i < 12; ++i) {
    if (std::abs(image_affine[i / 4][i % 4] - mask_affine[i / 4][i % 4]) <= 0.01) continue;
    throw InputError(
        "", fmt::format("has a different affine from the mask {}; resample the mask to this image", mask_path));
  }
}

/// Maps `voxel_indices` from `mask` to `image`, and returns them in ascending order. Returns nullopt if the grids
/// differ in more than their extent and the order and direction of their axes, or if a voxel is outside `image`.
std::optional<std::vector<std::size_t>> map_mask_voxels(const NiftiImage& mask, std::vector<std::size_t> voxel_indices,
                                                        const NiftiImage& image) {
  constexpr double tolerance = 0.01;
  if (mask.get_xform_code() == 0 || image.get_xform_code() == 0) return std::nullopt;
  const auto transform = nifti_dmat44_mul(nifti_dmat44_inverse(image.get_affine_matrix()), mask.get_affine_matrix());
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double step =
        std::abs(transform.m[0][axis]) + std::abs(transform.m[1][axis]) + std::abs(transform.m[2][axis]);
    if (!(std::abs(step - 1) <= tolerance)) return std::nullopt;
  }
  const auto mask_shape = mask.get_spatial_shape();
  const auto image_shape = image.get_spatial_shape();
  for (auto& voxel_index : voxel_indices) {
    const std::array grid_index{voxel_index % mask_shape[0], voxel_index / mask_shape[0] % mask_shape[1],
                                voxel_index / mask_shape[0] / mask_shape[1]};
    voxel_index = 0;
    for (const std::size_t axis : {2U, 1U, 0U}) {
      double coordinate = transform.m[axis][3];
      for (std::size_t k = 0; k < 3; ++k) coordinate += transform.m[axis][k] * static_cast<double>(grid_index[k]);
      const double nearest_index = std::round(coordinate);
      const bool is_inside = nearest_index >= 0 && nearest_index < static_cast<double>(image_shape[axis]);
      if (!is_inside || std::abs(coordinate - nearest_index) > tolerance) return std::nullopt;
      voxel_index = voxel_index * image_shape[axis] + static_cast<std::size_t>(nearest_index);
    }
  }
  std::ranges::sort(voxel_indices);
  return voxel_indices;
}

std::vector<std::size_t> list_masked_voxels(const NiftiImage& image, const std::string& mask_path) {
  NiftiImage mask(mask_path);
  auto voxel_indices = list_all_voxels(mask);
  Signal values(voxel_indices.size(), 1);
  mask.read(voxel_indices, 0, values);
  std::erase_if(voxel_indices,
                [&](std::size_t voxel_index) { return !(std::abs(values.get_channel(voxel_index)[0]) > 0); });
  auto mapped_indices = mask.get_volume_count() == 1 ? map_mask_voxels(mask, voxel_indices, image) : std::nullopt;
  if (!mapped_indices) check_mask_alignment(mask, mask_path, image);
  if (voxel_indices.empty()) throw InputError(mask_path, "is 0 everywhere, so it selects no voxels");
  return mapped_indices ? std::move(*mapped_indices) : std::move(voxel_indices);
}

/// The header has single precision, so the shortest decimal that round-trips to the same float is used.
double get_repetition_time_s(const nifti_image& header) {
  const double repetition_time = parse_number(fmt::format("{}", static_cast<float>(header.pixdim[4]))).value_or(0);
  if (header.time_units == NIFTI_UNITS_MSEC) return repetition_time / 1e3;
  return header.time_units == NIFTI_UNITS_USEC ? repetition_time / 1e6 : repetition_time;
}

class NiftiFile : public RecordingFile {
 public:
  NiftiFile(const std::filesystem::path& file, const ReadOptions& options)
      : file_(file),
        has_rate_option_(options.rate_hz.has_value()),
        image_(file),
        voxel_indices_(options.mask.empty() ? list_all_voxels(image_) : list_masked_voxels(image_, options.mask)) {
    if (voxel_indices_.size() > max_selected_voxels) {
      throw InputError("",
                       fmt::format("has {} voxels to read, and the limit is {}; use a mask that selects fewer voxels",
                                   voxel_indices_.size(), max_selected_voxels));
    }
    layout.format = "nifti";
    applied_options = {"mask", "rate_hz"};
    has_integer_values = nifti_is_inttype(image_.get_header().datatype) != 0;
    layout.is_fmri = true;
    layout.coordinate_space = image_.get_coordinate_space();
    grid = image_.get_grid();
    if (!image_.has_valid_affine()) {
      validation_error = "its affine does not map the voxels to distinct, finite positions; correct its sform or qform";
    }
    const double rate_hz = resolve_rate_hz(options);
    layout.channels.reserve(voxel_indices_.size());
    for (const auto voxel_index : voxel_indices_) add_channel(voxel_index, rate_hz);
  }

  void check_sidecars() override {
    if (has_rate_option_) return;
    const auto timing_error = get_sidecar_timing_error(file_, get_repetition_time_s(image_.get_header()));
    if (!timing_error.empty()) validation_error = timing_error + ", or set rate_hz to the volumes per second";
  }

  void read(std::span<const std::size_t> channel_indices, std::size_t first_time_point, Signal& signal) override {
    std::vector<std::size_t> voxel_indices(channel_indices.size());
    std::ranges::transform(channel_indices, voxel_indices.begin(),
                           [&](std::size_t channel) { return voxel_indices_[channel]; });
    image_.read(voxel_indices, first_time_point, signal);
  }

 private:
  double resolve_rate_hz(const ReadOptions& options) {
    const double repetition_time_s = get_repetition_time_s(image_.get_header());
    if (image_.get_volume_count() == 1) {
      validation_error = "is a single volume; a recording must be a 4-D image";
    } else if (options.rate_hz) {
      return *options.rate_hz;
    } else if (repetition_time_s >= 0.02 && repetition_time_s <= 30) {
      return 1 / repetition_time_s;
    } else {
      validation_error = fmt::format(
          "its header gives {:g} s between volumes, which is implausible; set rate_hz to the volumes per second",
          repetition_time_s);
    }
    return 0;
  }

  void add_channel(std::size_t voxel_index, double rate_hz) {
    const auto shape = image_.get_spatial_shape();
    const std::array grid_index{voxel_index % shape[0], voxel_index / shape[0] % shape[1],
                                voxel_index / shape[0] / shape[1]};
    std::array<double, 3> position{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
      position[axis] = grid->affine[axis][3];
      for (std::size_t k = 0; k < 3; ++k) position[axis] += grid->affine[axis][k] * static_cast<double>(grid_index[k]);
    }
    layout.channels.push_back(
        {fmt::format("{}", fmt::join(grid_index, "_")), "", rate_hz, image_.get_volume_count(), position});
  }

  std::filesystem::path file_;
  bool has_rate_option_;
  NiftiImage image_;
  std::vector<std::size_t> voxel_indices_;
};

}  // namespace

const FileFormat nifti_format{.info = {"nifti", "NIfTI", "4-D NIfTI-1 and NIfTI-2 images"},
                              .extensions = {".nii", ".nii.gz"},
                              .open = open_recording_file<NiftiFile>};

}  // namespace spikestudy
