#include "spikestudy/studies/study.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "checks/manifest_checks.hpp"
#include "checks/reader_checks.hpp"
#include "config/defaults.hpp"
#include "config/sweep.hpp"
#include "config/unused_keys.hpp"
#include "data/source_plan.hpp"
#include "data/unselected_recordings.hpp"
#include "forecasting/forecast_settings.hpp"
#include "planning.hpp"
#include "planning/cost_estimate.hpp"

namespace spikestudy {
namespace {

DataKind infer_data_kind(const AnalysisContext& context, const DataSubset& subset) {
  const auto& data = context.analysis.sections.data;
  for (const auto recording_condition : subset.recording_conditions) {
    bool is_fmri = false;
    // A file that cannot be opened is reported when the samples are planned.
    if (!DiagnosticList().catch_errors(
            "", [&] { is_fmri = open_recording(context, data, recording_condition.row).layout.is_fmri; }))
      continue;
    if (is_fmri) return DataKind::fmri;
    break;
  }
  return data.uses_epochs() ? DataKind::erp : DataKind::eeg;
}

/// Fills in the defaults that depend on the kind of data and the type of analysis.
void resolve_defaults(AnalysisContext& context, const DataSubset& subset) {
  auto& analysis = context.analysis;
  auto& sections = analysis.sections;
  auto& data = sections.data;
  const bool is_prediction = analysis.type->is_prediction;
  if (analysis.horizon_s) apply_forecast_defaults(context, subset);
  if (!data.kind) data.kind = infer_data_kind(context, subset);
  if (!data.average) data.average = !is_prediction && data.kind == DataKind::erp && data.uses_epochs();
  apply_model_defaults(*context.study_file, analysis);
  // The following keys may be inherited from the top level, where they are intended for another analysis.
  if (!is_prediction) sections.selection = {};
  if (data.events.empty()) {
    data.epoch_s.clear();
    data.delay_s = 0;
    data.filter_each_epoch = false;
  }
  if (!data.window_s && std::ranges::count(analysis.sweep, "data.window_s", &SweepAxes::value_type::first) == 0) {
    data.step_s.reset();
  }
  merge_extensions(*context.study_file, analysis);
}

Plan plan_analysis(AnalysisContext& context, PlanningReport& report) {
  auto& kind = context.analysis.sections.data.kind;
  if (context.analysis.horizon_s && !kind) kind = DataKind::series;  // The kind determines how files are read.
  const auto& manifest = context.analysis.sections.data.manifest;
  if (manifest.empty())
    throw InputError(context.format_location("data.manifest"),
                     "is required; set it to the path of the table of recordings");
  context.manifest = &context.input_cache->load_manifest(context.study_file->resolve_path(manifest),
                                                         context.analysis.sections.data.read_options.encoding);
  std::vector<DataSubset> subsets;
  if (!report.diagnostics.catch_errors("", [&] { subsets = split_dataset(context); })) {
    // The recordings can be checked even though the selection is invalid.
    for (const auto row : list_rows(select_recording_conditions(context, report.diagnostics))) {
      if (get_cell_path(context.get_manifest_table(), row, "file").empty()) continue;
      report.diagnostics.catch_errors("", [&] { open_recording(context, context.analysis.sections.data, row); });
    }
    return {};
  }
  check_used_columns(context, subsets, report.diagnostics);
  remove_unrecorded_event_levels(context, subsets);
  check_read_options(context, report.diagnostics);
  resolve_defaults(context, subsets.front());
  Plan plan;
  for (const auto& subset : subsets)
    report.diagnostics.catch_errors("", [&] { context.analysis.type->plan_subset(context, subset, plan, report); });
  return plan;
}

}  // namespace

Workload load_study(const std::filesystem::path& file, std::span<const std::string> overrides) {
  const auto study_file = std::make_shared<const StudyFile>(file, overrides);
  const auto input_cache = std::make_shared<InputCache>();
  PlanningReport report;
  auto study = read_settings(*study_file, report.diagnostics);
  Workload workload{study.name};
  OrderedMap<std::vector<std::string>> analyses_by_note;
  std::vector<AnalysisContext> resolved_contexts;
  for (auto& analysis : study.analyses) {
    AnalysisContext context{study_file, input_cache, nullptr, analysis};
    report.diagnostics.catch_errors("", [&] {
      workload.analyses.push_back({analysis.name, analysis.type.get_name(), plan_analysis(context, report)});
    });
    analysis = context.analysis;
    if (context.manifest != nullptr && analysis.sections.data.kind) resolved_contexts.push_back(context);
    for (const auto& note : std::exchange(report.notes, {}))
      get_or_insert(analyses_by_note, note).push_back(analysis.name);
  }
  for (const auto& [note, names] : analyses_by_note) {
    workload.notes.push_back(fmt::format("{}: {}", fmt::join(names, ", "), note));
  }
  check_unused_keys(*study_file, resolved_contexts, report);
  std::ranges::move(report.notes, std::back_inserter(workload.notes));
  report.diagnostics.throw_if_any();
  workload.resolved_json = serialize_resolved_study(std::move(study));
  workload.files = input_cache->list_files();
  if (report.scratch_bytes > 0) {
    workload.notes.push_back(fmt::format(
        "Each worker may keep up to {:.1f} GB in scratch files, in $TMPDIR or /var/tmp.", report.scratch_bytes / 1e9));
  }
  workload.worker_bytes = estimate_worker_bytes(report);
  workload.master_bytes = report.master_bytes;
  workload.store_bytes = report.store_bytes;
  return workload;
}

}  // namespace spikestudy
