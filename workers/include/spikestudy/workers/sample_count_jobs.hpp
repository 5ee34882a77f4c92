#pragma once

// Jobs that count each subject's usable samples. Every type of analysis uses them.

#include "spikestudy/common/note.hpp"
#include "spikestudy/scheduler/plan.hpp"
#include "spikestudy/workers/cohort.hpp"
#include "spikestudy/workers/dataset.hpp"
#include "spikestudy/workers/documents.hpp"

namespace spikestudy {

/// The number of windows or epochs of one recording and cell that overlap a span marked as bad. The planner omits these
/// segments from every Dataset.
struct BadSegmentCount {
  std::string recording_sha256;
  std::size_t cell_index = 0;
  std::size_t count = 0;

  Fields fields() { return {{"recording", recording_sha256}, {"cell", cell_index}, {"count", count}}; }
};

struct SampleCountParameters {
  std::vector<BadSegmentCount> bad_segment_counts;
  bool equalizes_cells = false;  ///< Whether every model is to be trained on the same number of time points.

  Fields fields() { return {{"marked", bad_segment_counts}, {"equalizes_cells", equalizes_cells}}; }
};

/// Returns a job that counts the retained and rejected segments of one subject's Dataset.
Job make_sample_count_job(TypedDocument<Dataset> dataset, const SampleCountParameters& parameters);

/// Returns a job that finds the minimum trial count of any average and the minimum length of any cell, given the keys
/// of the subjects' make_sample_count_job(). Its value is a calibration for jobs that must use equal amounts of data.
Job make_trial_count_job(std::vector<Hash> sample_count_keys);

/// Returns a job that writes the tables `sample_counts` and `notes`. `sample_count_keys` has the key of a
/// make_sample_count_job() for each subject of the Cohort, and `notes` are the planner's notes.
Job make_sample_count_tables_job(TypedDocument<Cohort> cohort, std::vector<Hash> sample_count_keys,
                                 std::vector<Note> notes);

}  // namespace spikestudy
