#pragma once

#include <memory>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/hash.hpp"
#include "spikestudy/readers/recording.hpp"

namespace spikestudy {

/// A channel that cannot be analysed, because it is flat or has a non-finite value.
struct ChannelFault {
  std::size_t channel_index = 0;
  bool is_flat = false;  ///< If false, the channel has a NaN or infinite value.
  Diagnostic diagnostic;
};

/// The error message for a file that requires ReadOptions::rate_hz.
constexpr std::string_view missing_rate_message = "does not state its sampling rate; set rate_hz";

class RecordingFile;

/// Reads the layout and any range of values of one recording. Every failure is an InputError that names the file.
class RecordingReader {
 public:
  /// Opens `file`, and checks that its structure is valid and that it is not truncated.
  RecordingReader(std::filesystem::path file, const ReadOptions& options);
  ~RecordingReader();

  /// Returns the layout with the annotations that `events` specifies. Call it only once, because finding the events can
  /// require a pass over the whole file. Throws if a sidecar file contradicts the recording.
  RecordingLayout read_layout(const EventOptions& events = {});

  /// Like read_recording(), but reads `time_point_count` time points from index `first_time_point`, or by default all
  /// remaining time points. Also throws if the range exceeds the recording.
  Signal read(std::span<const std::size_t> channel_indices, std::size_t first_time_point = 0,
              std::optional<std::size_t> time_point_count = {});

  /// Returns the channels that are flat or non-finite between `from_s` and `to_s` (by default the end), in channel
  /// order. A flat voxel is not a fault, because it only lies outside the brain. Time points in the bad spans that
  /// read_layout() found are ignored. A file of integers is read only until every channel has changed its value.
  std::vector<ChannelFault> find_faults(double from_s = 0, std::optional<double> to_s = {});

  /// Returns a hash that is equal for files with equal values, regardless of their format. If `max_time_point_count` is
  /// set, only that many leading time points of each channel are hashed.
  Hash hash_values(std::optional<std::size_t> max_time_point_count = {});

 private:
  std::filesystem::path path_;
  ReadOptions options_;
  std::unique_ptr<RecordingFile> file_;
};

/// Returns whether `file` has the extension of a recording format. A `.txt` file must also have an OpenBCI header.
bool has_recording_extension(const std::filesystem::path& file);

}  // namespace spikestudy
