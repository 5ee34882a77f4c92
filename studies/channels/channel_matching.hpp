#pragma once

// Matches channels across recordings: a study's first run with its other runs, or a classifier's training data with new
// recordings.

#include "channel_locator.hpp"
#include "spikestudy/geometry/voxels.hpp"

namespace spikestudy {

/// Pairs of an electrode and its channel index in the file.
using SelectedChannels = std::vector<std::pair<Electrode, std::size_t>>;

/// The channels that a stored classifier needs.
struct TrainedChannels {
  std::vector<Electrode> electrodes;  ///< With their positions in the cube.
  /// In the training images' native space. Empty for EEG, and if an earlier version stored only rescaled positions.
  std::vector<Position> voxel_positions;
  bool is_rescaled = false;  ///< Whether EEG positions were rescaled to a box of neurons.
  /// Whether the study set data.positions, in which case a label does not determine the position.
  bool has_custom_positions = false;
  /// Version 0.2.0 named each channel after its first electrode, and interpreted wire labels as 10-05 sites.
  bool has_legacy_names = false;
  std::vector<std::string> excluded_names;   ///< The study's data.exclude_channels.
  std::vector<std::string> flat_references;  ///< Channels that were treated as the amplifier's reference.
};

std::vector<Position> list_voxel_positions(const RecordingLayout& layout);

/// Names and orders the voxels of all runs as those at the same positions in one reference run.
class VoxelMatcher {
 public:
  explicit VoxelMatcher(const Recording& reference_recording);

  /// Voxels that are not in the reference run come last. Throws InputError if no voxel matches.
  SelectedChannels match_voxels(const Recording& recording) const;

 private:
  const Recording& reference_recording_;
  PositionIndex position_index_;
};

// These return the channels in the classifier's order, and throw InputError if the recording lacks one.
SelectedChannels match_trained_voxels(const TrainedChannels& trained_channels, const Recording& recording);
SelectedChannels match_trained_electrodes(const TrainedChannels& trained_channels, const Recording& recording,
                                          const LocatedRecording& located_recording);

}  // namespace spikestudy
