#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "spikestudy/geometry/geometry.hpp"
#include "spikestudy/readers/recording.hpp"
#include "spikestudy/readers/volume.hpp"

namespace spikestudy {

/// Region names by label, which is the value of a region's voxels. The background label, 0, is never included.
using LabelTable = std::map<std::int32_t, std::string>;

/// Reads a label table in one of the formats that docs/atlas.md lists. `encoding` is UTF-8 if empty. Throws InputError.
LabelTable read_label_table(const std::filesystem::path& file, const std::string& encoding = {});

/// An anatomical atlas: a 3-D NIfTI image of labels, and their names.
class Atlas {
 public:
  /// Throws InputError if a file is invalid, or if the image has a value that is not a label of the table.
  Atlas(const std::filesystem::path& volume_file, const std::filesystem::path& label_file,
        const std::string& encoding = {});

  /// Returns the space that the image's header declares.
  CoordinateSpace get_declared_space() const { return locator_.get_declared_space(); }

  /// Returns the label of the voxel that contains `position`, which is in the image's space, or 0 outside all regions.
  /// A point on the boundary of two voxels belongs to the right, anterior or superior one.
  std::int32_t find_label(const Position& position) const;

  /// `label` must be a non-zero result of find_label().
  const std::string& get_name(std::int32_t label) const { return names_.at(label); }

 private:
  LabelTable names_;
  VoxelLocator locator_;
  std::vector<std::int32_t> labels_;  ///< The first index varies fastest.
};

}  // namespace spikestudy
