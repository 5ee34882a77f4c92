#pragma once

#include <limits>
#include <memory>

#include "events/file_clock.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/readers/file_format.hpp"
#include "spikestudy/readers/inspect.hpp"
#include "spikestudy/readers/recording.hpp"

namespace spikestudy {

constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();

/// An open file of one format. Opening checks its structure and size and fills in `layout`.
/// The caller uses the file's path as the location of any InputError that has none.
class RecordingFile {
 public:
  virtual ~RecordingFile() = default;

  /// Adds the annotations to `layout`, and the breaks and bad spans that the format marks in other ways.
  virtual void find_annotations(const EventOptions& /*events*/) {}
  /// Sets `validation_error` if a sidecar file contradicts the recording. Jobs do not call it, because they have access
  /// only to the study's input files.
  virtual void check_sidecars() {}
  /// Fills `signal`, starting at `first_time_point`. The caller ensures that `channel_indices` is not empty, that these
  /// channels have equal lengths, and that the range is valid. An unparsable value is read as `missing_value`.
  virtual void read(std::span<const std::size_t> channel_indices, std::size_t first_time_point, Signal& signal) = 0;
  /// Returns the location and the cause of the non-finite `value` that read() produced.
  virtual Diagnostic diagnose_value(std::size_t channel_index, std::size_t time_point, double value) const;

  bool has_applied_option(std::string_view key) const { return std::ranges::count(applied_options, key) > 0; }

  RecordingLayout layout;
  std::optional<VoxelGrid> grid;
  FileClock clock;                                ///< Set by find_annotations().
  std::vector<std::string_view> applied_options;  ///< The keys of the ReadOptions that the format has applied itself.
  std::string validation_error;                   ///< Set if the file can be inspected but not analysed.
  /// If true, all values of a channel are finite if its first value is.
  bool has_integer_values = false;
};

/// The FileFormat::open function of the format whose class is `File`.
template <class File>
std::unique_ptr<RecordingFile> open_recording_file(const std::filesystem::path& file, const ReadOptions& options) {
  return std::make_unique<File>(file, options);
}

}  // namespace spikestudy
