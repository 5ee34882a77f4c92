#pragma once

#include "data_subsets.hpp"
#include "segmentation.hpp"
#include "spikestudy/geometry/electrodes.hpp"

namespace spikestudy {

/// The recordings of a data subset, checked for consistency and segmented.
struct SourcePlan {
  struct Row {
    Source source;
    std::vector<PlannedSegment> segments;
    std::map<std::size_t, std::size_t> bad_segment_counts;  ///< See RecordingSegments.
  };

  std::map<std::size_t, Row> rows;  ///< Keyed by manifest row. Rows with an error are omitted.
  std::vector<Electrode> channels;
  std::vector<std::size_t> unplaced_channels;  ///< The indices of the variables of a series that have no position.
  std::optional<CoordinateSpace> voxel_space;  ///< Unset for EEG.
  bool has_bad_spans = false;
  Preprocessing preprocessing;
  std::optional<double> min_rate_hz;
  std::vector<Note> notes;
};

SourcePlan plan_sources(const AnalysisContext& context, const DataParameters& data, const DataSubset& subset,
                        DiagnosticList& diagnostics);

/// Opens the recording of manifest row `row` with the options in `data`. Throws an InputError that includes the
/// manifest line.
const Recording& open_recording(const AnalysisContext& context, const DataParameters& data, std::size_t row);

}  // namespace spikestudy
