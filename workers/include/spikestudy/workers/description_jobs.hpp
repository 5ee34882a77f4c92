#pragma once

// Jobs that only copy the planner's metadata into tables, so that a store is self-describing.

#include "spikestudy/scheduler/plan.hpp"
#include "spikestudy/workers/documents.hpp"
#include "spikestudy/workers/weight_analysis_config.hpp"

namespace spikestudy {

/// Returns a job that writes the tables `preprocessing`, `channel_positions` and `neuron_positions`.
Job make_description_job(TypedDocument<Cohort> cohort, const Dataset& dataset, const NeuronLayout& neuron_layout);

/// Returns a job that writes the table `subject_scores`: the values that the site weights are correlated with.
Job make_subject_scores_job(const Cohort& cohort, const WeightAnalysisConfig& config);

/// The values that the planner chose for settings that the study file does not specify, by decision name. In a sweep, a
/// decision can have several values.
using Decisions = OrderedMap<std::vector<std::string>>;

/// Returns a job that writes the table `decisions`.
Job make_decisions_job(TypedDocument<Cohort> cohort, const Decisions& decisions);

}  // namespace spikestudy
