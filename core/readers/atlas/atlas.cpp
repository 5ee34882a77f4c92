#include "spikestudy/readers/atlas.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <set>

#include "io/nifti_image.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

/// Returns the label of each voxel. NaN is background.
std::vector<std::int32_t> read_voxel_labels(NiftiImage& image, const std::string& path) {
  constexpr double tolerance = 0.01;  // Allows for the rounding error of scl_slope.
  const auto volume = image.read_volume(0);
  std::vector<std::int32_t> labels(image.get_voxel_count());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const double value = image.decode_value(volume, i);
    if (std::isnan(value)) continue;
    const double label = std::round(value);
    if (std::abs(label) > std::numeric_limits<std::int32_t>::max() || std::abs(value - label) > tolerance) {
      throw InputError(path, fmt::format("has the value {:g}, which is not an integer label; use a label image, not a "
                                         "probability map, and resample it only by nearest neighbour",
                                         value));
    }
    labels[i] = static_cast<std::int32_t>(label);
  }
  return labels;
}

void check_labels_are_named(std::span<const std::int32_t> labels, const LabelTable& names,
                            const std::string& volume_path, const std::string& table_path) {
  std::set<std::int32_t> distinct_labels;
  for (const auto label : labels) {
    if (label != 0) distinct_labels.insert(label);
  }
  if (distinct_labels.empty()) throw InputError(volume_path, "is 0 everywhere, so it has no regions");
  std::vector<std::string> unnamed_labels;
  for (const auto label : distinct_labels) {
    if (!names.contains(label)) unnamed_labels.push_back(std::to_string(label));
  }
  if (unnamed_labels.empty()) return;
  throw InputError(table_path, fmt::format("has no name for these labels of {}: {}; use the table of that image",
                                           volume_path, format_truncated_list(unnamed_labels, 16)));
}

}  // namespace

Atlas::Atlas(const std::filesystem::path& volume_file, const std::filesystem::path& label_file,
             const std::string& encoding) {
  const auto path = volume_file.string();
  NiftiImage image(volume_file);
  if (image.get_volume_count() > 1) {
    throw InputError(path, fmt::format("has {} volumes, as a probabilistic atlas does; use a 3-D image of labels, such "
                                       "as its maximum-probability version",
                                       image.get_volume_count()));
  }
  locator_ = VoxelLocator(image, path);
  labels_ = read_voxel_labels(image, path);
  names_ = read_label_table(label_file, encoding);
  check_labels_are_named(labels_, names_, path, label_file.string());
}

std::int32_t Atlas::find_label(const Position& position) const {
  const auto voxel_index = locator_.find_voxel_index(position);
  return voxel_index ? labels_[*voxel_index] : 0;
}

}  // namespace spikestudy
