#include "planning.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checks/data_checks.hpp"
#include "cost_estimate.hpp"
#include "spikestudy/common/containers.hpp"
#include "spikestudy/cube/cube.hpp"
#include "spikestudy/cube/parameter_map.hpp"
#include "spikestudy/workers/description_jobs.hpp"
#include "spikestudy/workers/sample_count_jobs.hpp"

namespace spikestudy {

Hash add_job(Plan& plan, Job job, std::string label, double cost_s, const TypedDocument<Dataset>& affinity_document) {
  job.label = std::move(label);
  job.cost_s = job_overhead_s + cost_s;
  job.affinity = affinity_document ? get_leading_bits(affinity_document->key) : 0;
  return plan.add_job(std::move(job));
}

void add_decisions_job(Plan& plan, const TypedDocument<Cohort>& cohort, Decisions decisions,
                       std::size_t max_input_count, const std::string& prefix) {
  if (max_input_count > max_unscaled_channel_count) get_or_insert(decisions, "input_scaling").emplace_back("fan_in");
  if (!decisions.empty()) add_job(plan, make_decisions_job(cohort, decisions), prefix + "all subjects", 0);
}

SampleCountPlan::SampleCountPlan(Plan& plan, const SamplePlan& sample_plan, const std::string& prefix,
                                 PlanningReport& report)
    : cohort(TypedDocument(sample_plan.cohort)) {
  for (std::size_t subject_index = 0; subject_index < sample_plan.cohort.subjects.size(); ++subject_index) {
    const auto& dataset = datasets.emplace_back(select_subjects(sample_plan.dataset, {&subject_index, 1}));
    const auto& document = documents.emplace_back(TypedDocument(dataset));
    const DataCosts costs(dataset);
    SampleCountParameters parameters{.equalizes_cells = sample_plan.equalizes_cells};
    if (sample_plan.bad_segment_counts.contains(subject_index))
      parameters.bad_segment_counts = sample_plan.bad_segment_counts.at(subject_index);
    sample_count_keys.push_back(
        add_job(plan, make_sample_count_job(document, parameters),
                fmt::format("{}subject {}", prefix, sample_plan.cohort.subjects[subject_index].name),
                costs.parse_s + costs.read_s + statistics_s_per_value * costs.value_count, document));
  }
  add_job(plan, make_sample_count_tables_job(cohort, sample_count_keys, sample_plan.notes), prefix + "all subjects", 0);
  const DataCosts costs(sample_plan.dataset);
  const MessageSize position_tables{
      4 * (costs.channel_count + static_cast<double>(sample_plan.neuron_layout.get_neurons().size()))};
  add_job(plan, make_description_job(cohort, sample_plan.dataset, sample_plan.neuron_layout), prefix + "all subjects",
          position_tables.estimate_s());
  position_tables.add_job_memory(report);
  if (sample_plan.regions) {
    add_job(plan, make_region_tables_job(cohort, *sample_plan.regions, sample_plan.atlas_voxels),
            prefix + "all subjects", position_tables.estimate_s());
  }
  add_cached_bytes(report, 2 * costs.document_bytes);  // The subjects' parsed documents.
  for (const auto& note : sample_plan.notes) append_unique(report.notes, note.text);
}

OrderedMap<Band> check_cube_and_bands(const AnalysisContext& context, const Sections& sections,
                                      const SamplePlan& sample_plan, DiagnosticList& diagnostics) {
  diagnostics.catch_errors(context.format_location("cube"), [&] {
    const auto& positions = sample_plan.dataset.positions;
    const auto input_count = std::min(positions.size(), sections.selection.count.value_or(positions.size()));
    sample_plan.cube_checker.check(apply_max_factors(sections.cube.parameters, sample_plan.neuron_layout.map_scores),
                                   sample_plan.neuron_layout.get_neurons(), std::span(positions).first(input_count));
  });
  check_encoder(context, sections, diagnostics);
  OrderedMap<Band> bands;
  diagnostics.catch_errors("", [&] { bands = make_bands(context, sections, sample_plan.min_rate_hz.value_or(1e9)); });
  if (sample_plan.is_complete) check_band_resolution(context, bands, sample_plan.dataset, diagnostics);
  const auto bandwidth_hz = sample_plan.dataset.preprocessing.bandwidth_hz;
  for (const auto& [name, band] : bands) {
    if (!bandwidth_hz || band.high_hz <= *bandwidth_hz) continue;
    diagnostics.add(context.format_location("bands." + name),
                    fmt::format("reaches {:g} Hz, but the recordings have different sampling rates and share only the "
                                "frequencies below {:g} Hz; lower its upper edge",
                                band.high_hz, *bandwidth_hz));
  }
  return bands;
}

}  // namespace spikestudy
