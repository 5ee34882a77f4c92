#pragma once

#include "manifest.hpp"

namespace spikestudy {

struct PlannedSegment {
  Segment segment;  ///< Its `source_index` is not set.
  std::size_t event_index = 0;
  std::int64_t trial_id = 0;  ///< Equal for segments that must stay in one fold.
};

struct RecordingSegments {
  std::vector<IndexRange> continuous_blocks;  ///< The blocks that contain the segments. None overlaps a bad span.
  std::vector<PlannedSegment> segments;       ///< In chronological order.
  std::size_t incomplete_epoch_count = 0;     ///< Epochs that are truncated, or extend past an end or a break.
  std::size_t short_block_count = 0;          ///< Continuous blocks that are too short to be a sample.
  /// The number of segments that overlap a bad span, by event index.
  std::map<std::size_t, std::size_t> bad_segment_counts;
};

struct SegmentationOptions {
  double rate_hz = 0;  ///< The rate that the recording is resampled to.
  std::size_t max_segment_count = 0;
  /// Whether all samples will be cropped to the shortest. A short continuous block must then not become a sample.
  bool crops_to_shortest = false;
};

/// Returns the ranges of a recording's windows or epochs after resampling. Windows are aligned to the start of the
/// recording and to each break, regardless of bad spans. Throws InputError, without a location, if an epoch is shorter
/// than one time point.
RecordingSegments segment_recording(const Recording& recording, const Source& source, const DataParameters& data,
                                    const SegmentationOptions& options);

/// Converts `seconds` to the nearest whole number of time points at `rate_hz`.
std::int64_t to_time_point_count(double seconds, double rate_hz);

}  // namespace spikestudy
