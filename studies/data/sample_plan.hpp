#pragma once

#include <set>

#include "data_subsets.hpp"
#include "spikestudy/cube/checker.hpp"
#include "spikestudy/workers/description_jobs.hpp"
#include "spikestudy/workers/regions.hpp"
#include "spikestudy/workers/sample_count_jobs.hpp"

namespace spikestudy {

/// How an analysis groups its samples.
struct SampleGrouping {
  std::vector<Factor> between_factors;
  std::vector<Factor> within_factors;
  std::vector<Factor> separating_factors;  ///< Further factors whose levels are never averaged together.
  bool crops_to_shortest = false;          ///< Prevents the sample length from leaking the class.
};

/// The samples of one data subset, with all properties that are independent of the network parameters.
struct SamplePlan {
  struct Origin {
    RecordingCondition recording_condition;
    std::int64_t trial_id = 0;
    std::optional<double> run_number;  ///< From the manifest's column `run`, if that holds a number.
  };

  /// `cohort` and `conditions_by_cell` are valid even if the plan is incomplete: an unreadable recording counts as
  /// present.
  Cohort cohort;
  /// The first recording condition of each (subject, cell) pair.
  std::map<std::pair<std::size_t, std::size_t>, RecordingCondition> conditions_by_cell;
  /// The minimum rate of the files and the resampled signal.
  std::optional<double> min_rate_hz;

  bool is_complete = false;
  Dataset dataset;
  std::vector<Origin> origins;           ///< Per sample.
  std::vector<std::size_t> source_rows;  ///< The manifest row of each source of `dataset`.
  std::map<std::size_t, std::vector<BadSegmentCount>> bad_segment_counts;  ///< By subject.
  bool equalizes_cells = false;           ///< Whether cells can differ in length, and are then reduced to the shortest.
  std::vector<Electrode> scalp_channels;  ///< In Talairach space, even if the cube is a box. Empty for fMRI.
  NeuronLayout neuron_layout;
  std::optional<RegionLabels> regions;  ///< Set if the analysis has an atlas.
  AtlasVoxels atlas_voxels;
  std::vector<Note> notes;
  Decisions decisions;
  mutable CubeChecker cube_checker;  ///< Specific to `neuron_layout` and the dataset's channels.
};

/// Adds all input errors to `diagnostics`, in which case the result's `is_complete` is false.
SamplePlan plan_samples(const AnalysisContext& context, const Sections& sections, const DataSubset& subset,
                        const SampleGrouping& grouping, DiagnosticList& diagnostics);

/// Returns a dataset with only the samples and sources of `subject_indices`. Samples are interleaved round-robin by
/// subject to limit STDP order bias.
Dataset select_subjects(const Dataset& dataset, std::span<const std::size_t> subject_indices);

}  // namespace spikestudy
