#pragma once

// Determines the samples between which a permutation test may exchange labels.

#include "spikestudy/validation/folds.hpp"

namespace spikestudy {

/// The subject, recording and trial of each sample.
struct SampleHierarchy {
  GroupIds subjects;
  GroupIds recordings;
  GroupIds trials;
  /// The chronological rank of each sample's recording. Unset unless every recording has a distinct run number.
  std::optional<GroupIds> recording_ranks;
};

/// A label run is a series of consecutive trials of one recording that have the same label, as in a block design.
/// Returns each sample's run, numbered chronologically. Returns std::nullopt if the trial order could be random, if
/// every recording has only one label, or if a trial has more than one label.
std::optional<GroupIds> find_trial_label_runs(const SampleHierarchy& hierarchy, const std::vector<double>& targets);

/// Returns a description of how the targets are confounded with slow drift, or an empty string if they are not.
std::string find_time_confound(const CrossValidationDesign& design, const SampleHierarchy& hierarchy);

/// Sets `design.blocks` and `design.strata` from its targets and folds. Labels are exchanged between the largest groups
/// of samples that have a single label, within the next larger group. Returns the name of the exchanged unit.
std::string assign_exchangeability_blocks(CrossValidationDesign& design, const SampleHierarchy& hierarchy);

}  // namespace spikestudy
