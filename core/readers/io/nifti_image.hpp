#pragma once

// Single-file NIfTI images. nifticlib reads the header. Its data reader is not used, because it converts NaN to 0 and
// pads a truncated file.

#include <nifti2_io.h>

#include <algorithm>
#include <memory>

#include "recording_file.hpp"

namespace spikestudy {

/// A NIfTI image whose file has been checked to contain all the data that its header declares.
class NiftiImage {
 public:
  /// Throws InputError if `file` is unreadable, corrupt or too large.
  explicit NiftiImage(const std::filesystem::path& file);

  const nifti_image& get_header() const { return *header_; }
  std::size_t get_extent(int axis) const {
    return axis <= header_->ndim ? std::max<std::int64_t>(header_->dim[axis], 1) : 1;
  }
  std::array<std::size_t, 3> get_spatial_shape() const { return {get_extent(1), get_extent(2), get_extent(3)}; }
  std::size_t get_voxel_count() const { return get_extent(1) * get_extent(2) * get_extent(3); }
  std::size_t get_volume_count() const { return get_extent(4); }
  int get_xform_code() const { return header_->sform_code > 0 ? header_->sform_code : header_->qform_code; }
  CoordinateSpace get_coordinate_space() const;

  VoxelGrid get_grid() const;
  /// Returns the affine of get_grid().
  nifti_dmat44 get_affine_matrix() const;
  /// Returns whether the affine is finite and has a non-zero step along each axis with more than one voxel.
  bool has_valid_affine() const;

  /// Returns the stored bytes of a volume, in this machine's byte order.
  std::vector<char> read_volume(std::size_t volume_index);
  /// Returns a scaled value of a result of read_volume(). `voxel_index` is a linear index in which x varies fastest.
  double decode_value(std::span<const char> volume, std::size_t voxel_index) const {
    const double value = loader_(&volume[voxel_index * header_->nbyper]);
    const bool is_scaled = header_->scl_slope != 0;
    return (is_scaled ? header_->scl_slope : 1) * value + (is_scaled ? header_->scl_inter : 0);
  }
  /// Fills one channel of `signal` for each of `voxel_indices`.
  void read(std::span<const std::size_t> voxel_indices, std::size_t first_volume_index, Signal& signal);

 private:
  using Stream = std::unique_ptr<znzptr, void (*)(znzFile)>;

  [[noreturn]] void throw_image_error(const std::string& message) const;
  Stream open_stream() const;
  /// Throws if the file is truncated. Reading to the end also makes zlib verify the checksum of a compressed file.
  void check_size() const;

  std::string path_;
  std::unique_ptr<nifti_image, void (*)(nifti_image*)> header_{nullptr, nifti_image_free};
  double (*loader_)(const char*) = nullptr;
  Stream stream_{nullptr, nullptr};
};

}  // namespace spikestudy
