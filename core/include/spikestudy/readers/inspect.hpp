#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "spikestudy/readers/reader.hpp"

namespace spikestudy {

/// The voxel grid of a NIfTI image, as specified by its header.
struct VoxelGrid {
  std::vector<std::size_t> shape;
  /// The spacing along each axis of `shape`, in the header's units.
  std::vector<double> zooms;
  std::array<std::array<double, 4>, 4> affine;  ///< Maps voxel indices to millimetres.
};

/// Summary statistics of one channel, for comparison with the values that another program reads.
struct ChannelSummary {
  std::vector<double> first_values;  ///< At most five values.
  double last_value = 0;
  double mean = 0;
  double min = 0;
  double max = 0;
  std::vector<std::vector<double>> first_values_per_epoch;  ///< Empty unless the file is epoched.
};

/// The result of inspect_metadata() or inspect_recording().
struct Inspection {
  RecordingLayout layout;
  std::vector<ChannelSummary> summaries;  ///< One per channel.
  std::optional<VoxelGrid> grid;
  /// The error that describe_recording() would throw, or empty. An unknown sampling rate is 0 in `layout`.
  std::string validation_error;
  std::vector<ChannelFault> faults;
};

/// Reads the header and the events of `file`, and leaves `summaries` and `faults` empty. Unlike describe_recording(),
/// it reports an unknown or inconsistent sampling rate in `validation_error`. Throws InputError for a malformed file.
Inspection inspect_metadata(const std::filesystem::path& file, const ReadOptions& options,
                            const EventOptions& events = {});

/// Like inspect_metadata(), but also reads all values to compute `summaries` and `faults`.
Inspection inspect_recording(const std::filesystem::path& file, const ReadOptions& options);

}  // namespace spikestudy
