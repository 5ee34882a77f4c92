#pragma once

// Converts one data subset of an analysis into jobs. If a diagnostic is added to `report`, the plan is invalid.

#include "data/sample_plan.hpp"

namespace spikestudy {

void plan_connectivity(const AnalysisContext& context, const DataSubset& subset, Plan& plan, PlanningReport& report);
void plan_prediction(const AnalysisContext& context, const DataSubset& subset, Plan& plan, PlanningReport& report);

/// Adds `job` with its label and cost, and returns its key. The job is preferably run on a worker that has already used
/// `affinity_document`.
Hash add_job(Plan& plan, Job job, std::string label, double cost_s,
             const TypedDocument<Dataset>& affinity_document = {});

/// Adds the job that stores `decisions`. `max_input_count` is the maximum number of input channels of any cube.
void add_decisions_job(Plan& plan, const TypedDocument<Cohort>& cohort, Decisions decisions,
                       std::size_t max_input_count, const std::string& prefix);

/// The jobs that count each subject's samples, and the one that tabulates them with the plan's notes.
struct SampleCountPlan {
  SampleCountPlan(Plan& plan, const SamplePlan& sample_plan, const std::string& prefix, PlanningReport& report);

  TypedDocument<Cohort> cohort;
  std::vector<Dataset> datasets;  ///< Indexed by subject, as are the next two members.
  std::vector<TypedDocument<Dataset>> documents;
  std::vector<Hash> sample_count_keys;
};

/// Validates the bands and the cube against `sample_plan`, which may be incomplete, and returns the bands.
OrderedMap<Band> check_cube_and_bands(const AnalysisContext& context, const Sections& sections,
                                      const SamplePlan& sample_plan, DiagnosticList& diagnostics);

}  // namespace spikestudy
