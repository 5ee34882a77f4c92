#include "nifti_image.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "limits.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

using ValueLoader = double (*)(const char*);

template <class T>
double load_value(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

ValueLoader find_value_loader(int datatype) {
  constexpr std::pair<int, ValueLoader> loaders[] = {
      {DT_UINT8, load_value<std::uint8_t>},   {DT_INT8, load_value<std::int8_t>},
      {DT_UINT16, load_value<std::uint16_t>}, {DT_INT16, load_value<std::int16_t>},
      {DT_UINT32, load_value<std::uint32_t>}, {DT_INT32, load_value<std::int32_t>},
      {DT_UINT64, load_value<std::uint64_t>}, {DT_INT64, load_value<std::int64_t>},
      {DT_FLOAT32, load_value<float>},        {DT_FLOAT64, load_value<double>}};
  const auto* match = std::ranges::find(loaders, datatype, &std::pair<int, ValueLoader>::first);
  return match == std::end(loaders) ? nullptr : match->second;
}

double get_millimetres_per_unit(int unit) {
  if (unit == NIFTI_UNITS_METER) return 1e3;
  return unit == NIFTI_UNITS_MICRON ? 1e-3 : 1;
}

}  // namespace

NiftiImage::NiftiImage(const std::filesystem::path& file) : path_(file.string()) {
  open_file(file);
  nifti_set_debug_level(0);
  header_.reset(nifti_image_read(path_.c_str(), 0));
  if (!header_ || header_->nifti_type == NIFTI_FTYPE_ANALYZE)
    throw_image_error("is not a NIfTI image, or its header is corrupt");
  // A smaller vox_offset means that the values follow the header and its four extension bytes.
  int version = 0;
  std::free(nifti_read_header(path_.c_str(), &version, 0));
  const std::int64_t min_offset = (version == 2 ? sizeof(nifti_2_header) : sizeof(nifti_1_header)) + 4;
  header_->iname_offset = std::max(header_->iname_offset, min_offset);
  loader_ = find_value_loader(header_->datatype);
  if (loader_ == nullptr)
    throw_image_error(fmt::format("has the unsupported data type {}; save it with real numbers",
                                  nifti_datatype_string(header_->datatype)));
  if (get_extent(5) > 1 || get_extent(6) > 1 || get_extent(7) > 1)
    throw_image_error("has more than four dimensions; save it as x, y, z and time");
  check_size();
  if (get_voxel_count() > max_grid_voxels)
    throw_image_error(
        fmt::format("has {} voxels in a volume, and the limit is {}", get_voxel_count(), max_grid_voxels));
}

CoordinateSpace NiftiImage::get_coordinate_space() const {
  const int xform_code = get_xform_code();
  const bool is_defined = xform_code >= 0 && xform_code <= static_cast<int>(CoordinateSpace::template_other);
  return is_defined ? static_cast<CoordinateSpace>(xform_code) : CoordinateSpace::unknown;
}

VoxelGrid NiftiImage::get_grid() const {
  VoxelGrid grid{};
  for (int axis = 1; axis <= header_->ndim; ++axis) {
    grid.shape.push_back(get_extent(axis));
    grid.zooms.push_back(header_->pixdim[axis]);
  }
  const auto& matrix = header_->sform_code > 0 ? header_->sto_xyz : header_->qto_xyz;
  const double mm_per_unit = get_millimetres_per_unit(header_->xyz_units);
  for (std::size_t i = 0; i < 16; ++i) grid.affine[i / 4][i % 4] = matrix.m[i / 4][i % 4] * (i < 12 ? mm_per_unit : 1);
  return grid;
}

nifti_dmat44 NiftiImage::get_affine_matrix() const {
  const auto affine = get_grid().affine;
  nifti_dmat44 matrix;
  for (std::size_t i = 0; i < 16; ++i) matrix.m[i / 4][i % 4] = affine[i / 4][i % 4];
  return matrix;
}

bool NiftiImage::has_valid_affine() const {
  const auto grid = get_grid();
  const auto shape = get_spatial_shape();
  for (std::size_t column = 0; column < 4; ++column) {
    const double length_mm =
        std::abs(grid.affine[0][column]) + std::abs(grid.affine[1][column]) + std::abs(grid.affine[2][column]);
    const bool has_multiple_voxels = column < 3 && shape[column] > 1;
    if (!std::isfinite(length_mm) || (has_multiple_voxels && length_mm == 0)) return false;
  }
  return true;
}

std::vector<char> NiftiImage::read_volume(std::size_t volume_index) {
  if (!stream_) stream_ = open_stream();  // Stays open, as seeking in a compressed file decompresses it.
  std::vector<char> volume(get_voxel_count() * header_->nbyper);
  const auto offset = header_->iname_offset + static_cast<std::int64_t>(volume_index * volume.size());
  if (znztell(stream_.get()) != offset) znzseek(stream_.get(), offset, SEEK_SET);
  if (znzread(volume.data(), 1, volume.size(), stream_.get()) != volume.size())
    throw_image_error(fmt::format("volume {} cannot be read", volume_index + 1));
  if (header_->swapsize > 1 && header_->byteorder != nifti_short_order())
    nifti_swap_Nbytes(static_cast<std::int64_t>(get_voxel_count()), header_->swapsize, volume.data());
  return volume;
}

void NiftiImage::read(std::span<const std::size_t> voxel_indices, std::size_t first_volume_index, Signal& signal) {
  for (std::size_t t = 0; t < signal.get_time_point_count(); ++t) {
    const auto volume = read_volume(first_volume_index + t);
    for (std::size_t i = 0; i < voxel_indices.size(); ++i)
      signal.get_channel(i)[t] = decode_value(volume, voxel_indices[i]);
    report_progress();
  }
}

void NiftiImage::throw_image_error(const std::string& message) const { throw InputError(path_, message); }

NiftiImage::Stream NiftiImage::open_stream() const {
  znzFile stream = znzopen(path_.c_str(), "rb", nifti_is_gzfile(path_.c_str()));
  if (stream == nullptr) throw_image_error("cannot be read");
  return {stream, [](znzFile handle) { Xznzclose(&handle); }};
}

void NiftiImage::check_size() const {
  const auto stream = open_stream();
  std::vector<char> block(std::size_t{1} << 18);
  double file_bytes = 0;
  while (const std::size_t read_count = znzread(block.data(), 1, block.size(), stream.get())) {
    if (read_count > block.size()) throw_image_error("is corrupt and cannot be decompressed; copy it again");
    file_bytes += static_cast<double>(read_count);
    report_progress();
  }
  double data_bytes = header_->nbyper;
  for (int axis = 1; axis <= 4; ++axis) data_bytes *= static_cast<double>(get_extent(axis));
  const double required_bytes = static_cast<double>(header_->iname_offset) + data_bytes;
  if (file_bytes < required_bytes) {
    throw_image_error(fmt::format("is truncated: its header requires {} bytes, but it contains {}; copy it again",
                                  required_bytes, file_bytes));
  }
}

}  // namespace spikestudy
