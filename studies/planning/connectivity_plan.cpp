#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "checks/nuisances.hpp"
#include "config/sweep.hpp"
#include "cost_estimate.hpp"
#include "coupling_plan.hpp"
#include "planning.hpp"
#include "planning/connectivity_costs.hpp"
#include "region_plan.hpp"
#include "site_plan.hpp"
#include "spikestudy/connectivity/adjacency.hpp"
#include "spikestudy/workers/description_jobs.hpp"
#include "spikestudy/workers/sample_count_jobs.hpp"
#include "spikestudy/workers/series_jobs.hpp"

namespace spikestudy {
namespace {

bool has_channel_tests(const ConnectivityOptions& options) {
  return options.tests.runs_anova && options.tests.runs_channel_tests &&
         !(options.within_factors.empty() && options.between_factors.empty());
}

class ConnectivityPlanner {
 public:
  ConnectivityPlanner(const AnalysisContext& context, const Sections& sections, const SamplePlan& sample_plan,
                      RouteOptions routes, std::string prefix, Plan& plan, PlanningReport& report)
      : options_(context.analysis.connectivity),
        routes_(std::move(routes)),
        sections_(sections),
        sample_plan_(sample_plan),
        prefix_(std::move(prefix)),
        plan_(plan),
        report_(report),
        sample_count_plan_(plan, sample_plan, prefix_, report),
        neuron_layout_(TypedDocument(sample_plan.neuron_layout)),
        encoder_(normalize_parameters(sections.encoder)),
        costs_(sample_plan, sections.cube.parameters, report) {
    add_decisions_job(plan, sample_count_plan_.cohort, sample_plan.decisions, sample_plan.dataset.channel_names.size(),
                      prefix_);
    if (sample_plan.dataset.segment_options.equalizes_trials || sample_plan.equalizes_cells) {
      shared_input_key_ =
          add_job(plan, make_trial_count_job(sample_count_plan_.sample_count_keys), prefix_ + "all subjects", 0);
    }
    if (sections.data.kind == DataKind::series) add_placement_job();
    if (!sample_plan.regions) return;
    region_label_documents_.emplace_back(*sample_plan.regions);
    regions_.emplace(*sample_plan.regions);
    if (regions_->names.empty()) {
      regions_.reset();
    } else {
      region_neuron_documents_.emplace_back(regions_->neuron_indices);
    }
  }

  void add_band_jobs(const Band& band, const WeightAnalysisConfig& analysis_config) {
    const auto label = prefix_ + analysis_config.band;
    const auto config_document = TypedDocument(analysis_config);
    ModelInputs inputs{{},
                       TypedDocument(NetworkConfig{sections_.seed, {band}, encoder_, sections_.cube.parameters}),
                       neuron_layout_,
                       series_dataset_            ? add_series_scales_job(band, label)
                       : pools_subjects(encoder_) ? add_scale_jobs(band, label)
                                                  : shared_input_key_};
    std::vector<Hash> model_keys;
    for (std::size_t subject_index = 0; subject_index < sample_count_plan_.datasets.size(); ++subject_index) {
      const auto& name = sample_plan_.cohort.subjects[subject_index].name;
      inputs.dataset = sample_count_plan_.documents[subject_index];
      model_keys.push_back(add_job(plan_, make_subject_models_job({inputs, region_neuron_documents_}, name),
                                   fmt::format("{}, subject {}", label, name),
                                   costs_.add_subject_models_job(sample_count_plan_.datasets[subject_index], true),
                                   inputs.dataset));
    }
    add_statistics_jobs(analysis_config, model_keys, label);
    if (regions_) add_statistics_jobs(regions_->make_analysis_config(analysis_config), model_keys, label + ", regions");
    if (options_.trains_group_models && analysis_config.kind == DataKind::erp) {
      add_job(plan_,
              make_waveforms_job({sample_count_plan_.cohort, sample_count_plan_.documents},
                                 {analysis_config.band, band}, shared_input_key_),
              label, costs_.add_waveforms_job(list_groups().size()));
    }
    if (options_.measures_coupling) {
      add_coupling_jobs({sections_, sample_plan_, sample_count_plan_, config_document, band, shared_input_key_, label},
                        plan_, report_);
    }

    for (const auto& [levels, subject_indices] : list_groups()) {
      const auto group_label = levels.empty() ? label : fmt::format("{}, {}", label, fmt::join(levels, " "));
      if (options_.trains_group_models) {
        auto dataset = select_subjects(sample_plan_.dataset, subject_indices);
        const double cost_s = costs_.add_group_models_job(dataset, options_);
        inputs.dataset = TypedDocument(std::move(dataset));
        add_job(plan_,
                make_group_models_job(
                    {inputs, sample_count_plan_.cohort, region_label_documents_},
                    {analysis_config.band, levels, options_.connection_count, options_.latencies_ms, routes_}),
                group_label, cost_s);
      }
      if (options_.runs_jackknife && subject_indices.size() > 1) {
        add_job(plan_,
                make_jackknife_table_job(sample_count_plan_.cohort, config_document, levels,
                                         add_jackknife_jobs(inputs, subject_indices, group_label)),
                group_label, 0);
      }
    }
  }

 private:
  void add_statistics_jobs(WeightAnalysisConfig config, const std::vector<Hash>& model_keys, const std::string& label) {
    add_job(plan_, make_weight_tables_job(sample_count_plan_.cohort, TypedDocument(config), model_keys), label,
            costs_.add_weight_tables_job(config));
    if (!has_channel_tests(options_)) return;
    // These do not affect the channel-wise tests, and are cleared so that they do not enter the job's key.
    config.tests = {};
    config.scores.clear();
    config.sites.clear();
    const WeightTableDocuments documents{sample_count_plan_.cohort, TypedDocument(config)};
    ChannelTestOptions test_options{sections_.seed};
    if (!config.is_regional() && config.kind != DataKind::series) {
      test_options.adjacency = config.kind == DataKind::fmri ? find_voxel_adjacency(config.channel_names)
                                                             : find_scalp_adjacency(sample_plan_.scalp_channels);
    }
    add_job(plan_, make_channel_tests_job(documents, std::move(test_options), model_keys), label,
            costs_.add_channel_tests_job(config));
  }

  ModelInputs make_series_inputs(const Band& band) const {
    return {*series_dataset_, TypedDocument(NetworkConfig{sections_.seed, {band}, encoder_, sections_.cube.parameters}),
            neuron_layout_, shared_input_key_};
  }

  /// The job's value extends that of `shared_input_key_`, so all later jobs receive the placement.
  void add_placement_job() {
    series_dataset_.emplace(sample_plan_.dataset);
    shared_input_key_ =
        add_job(plan_, make_placement_job(make_series_inputs({}), sample_count_plan_.cohort), prefix_ + "all subjects",
                estimate_placement_s(sample_plan_.dataset, sections_.cube.parameters));
  }

  Hash add_series_scales_job(const Band& band, const std::string& label) {
    const DataCosts costs(sample_plan_.dataset);
    return add_job(plan_, make_series_scales_job(make_series_inputs(band)), label,
                   (band.is_broadband() ? 0 : costs.filter_s) + 2 * statistics_s_per_value * costs.value_count);
  }

  Hash add_scale_jobs(const Band& band, const std::string& label) {
    std::vector<Hash> scale_keys;
    for (std::size_t subject_index = 0; subject_index < sample_count_plan_.datasets.size(); ++subject_index) {
      const auto& dataset = sample_count_plan_.documents[subject_index];
      const DataCosts costs(sample_count_plan_.datasets[subject_index]);
      scale_keys.push_back(
          add_job(plan_, make_subject_scales_job(dataset, band, encoder_, shared_input_key_),
                  fmt::format("{}, subject {}", label, sample_plan_.cohort.subjects[subject_index].name),
                  (band.is_broadband() ? 0 : costs.filter_s) + statistics_s_per_value * costs.value_count, dataset));
    }
    return add_job(plan_, make_mean_scales_job(scale_keys), label, 0);
  }

  std::vector<Hash> add_jackknife_jobs(ModelInputs inputs, const std::vector<std::size_t>& subject_indices,
                                       const std::string& label) {
    std::vector<Hash> model_keys;
    for (const auto excluded_subject : subject_indices) {
      auto retained_subjects = subject_indices;
      std::erase(retained_subjects, excluded_subject);
      const auto dataset = select_subjects(sample_plan_.dataset, retained_subjects);
      inputs.dataset = TypedDocument(dataset);
      model_keys.push_back(
          add_job(plan_, make_jackknife_models_job(inputs),
                  fmt::format("{}, without subject {}", label, sample_plan_.cohort.subjects[excluded_subject].name),
                  costs_.add_subject_models_job(dataset, false)));
    }
    return model_keys;
  }

  /// Returns each combination of between-subject levels with the indices of its subjects.
  std::vector<std::pair<std::vector<std::string>, std::vector<std::size_t>>> list_groups() const {
    decltype(list_groups()) groups;
    for (std::size_t subject_index = 0; subject_index < sample_plan_.cohort.subjects.size(); ++subject_index) {
      const auto& levels = sample_plan_.cohort.subjects[subject_index].levels;
      auto group = std::ranges::find(groups, levels, [](const auto& entry) { return entry.first; });
      if (group == groups.end()) group = groups.insert(group, {levels, {}});
      group->second.push_back(subject_index);
    }
    return groups;
  }

  const ConnectivityOptions& options_;
  RouteOptions routes_;
  const Sections& sections_;
  const SamplePlan& sample_plan_;
  std::string prefix_;
  Plan& plan_;
  PlanningReport& report_;
  SampleCountPlan sample_count_plan_;
  TypedDocument<NeuronLayout> neuron_layout_;
  EncoderParameters encoder_;
  ConnectivityCosts costs_;
  /// The job whose value has the common trial count and a series' placement, if the analysis needs either.
  std::optional<Hash> shared_input_key_;
  std::optional<TypedDocument<Dataset>> series_dataset_;  ///< All subjects of a series.
  std::optional<WeightRegions> regions_;
  std::vector<TypedDocument<RegionLabels>> region_label_documents_;
  std::vector<TypedDocument<RegionNeurons>> region_neuron_documents_;
};

/// Reports the factors whose names collide with the columns of optional tables.
void check_optional_column_names(const AnalysisContext& context, const SamplePlan& sample_plan,
                                 DiagnosticList& diagnostics) {
  const auto& analysis = context.analysis;
  const auto check_names = [&](const std::vector<std::string>& names, const std::string& key,
                               bool (*is_reserved)(std::string_view)) {
    diagnostics.catch_errors("", [&] { make_factors(context, names, key, is_reserved); });
  };
  const auto check_all_names = [&](bool (*is_reserved_factor)(std::string_view),
                                   bool (*is_reserved_subset)(std::string_view)) {
    check_names(analysis.connectivity.between_factors, "between", is_reserved_factor);
    check_names(analysis.connectivity.within_factors, "within", is_reserved_factor);
    check_names(analysis.split_by, "split_by", is_reserved_subset);
  };
  if (analysis.connectivity.measures_coupling)
    check_all_names(is_reserved_for_coupling_factors, is_reserved_for_coupling_subsets);
  if (!analysis.connectivity.routes.channel_names.empty())
    check_all_names(is_reserved_for_routes, is_reserved_for_routes);
  if (sample_plan.regions) check_all_names(is_reserved_for_regions, is_reserved_for_regions);
  if (sample_plan.regions && std::ranges::count(analysis.covariates, "region") > 0)
    diagnostics.add(context.format_location("covariates"), R"(with an atlas, "region" is a factor; rename the column)");
  if (has_channel_tests(analysis.connectivity))
    check_names(analysis.split_by, "split_by", is_reserved_for_channel_test_subsets);
}

void check_latencies(const AnalysisContext& context, const Dataset& dataset, DiagnosticList& diagnostics) {
  const double first_ms = dataset.get_time_ms(0);
  const double end_ms =
      dataset.get_time_ms(static_cast<double>(dataset.samples.front().segments.front().time_points.size()));
  for (const double latency_ms : context.analysis.connectivity.latencies_ms) {
    if (latency_ms >= first_ms && latency_ms < end_ms) continue;
    diagnostics.add(context.format_location("latencies_ms"),
                    fmt::format("{} ms lies outside the samples, which run from {:.6g} to {:.6g} ms", latency_ms,
                                first_ms, end_ms));
  }
}

void plan_sweep_point(const AnalysisContext& context, const Sections& sections, const DataSubset& subset,
                      const SampleGrouping& grouping, Plan& plan, PlanningReport& report) {
  auto& diagnostics = report.diagnostics;
  const auto sample_plan = plan_samples(context, sections, subset, grouping, diagnostics);
  auto analysis_config = plan_weight_analysis(context, sample_plan, subset.format_prefix(), diagnostics);
  const auto bands = check_cube_and_bands(context, sections, sample_plan, diagnostics);
  if (sample_plan.is_complete) check_latencies(context, sample_plan.dataset, diagnostics);
  const auto routes = resolve_route_options(context, sample_plan, diagnostics);
  check_optional_column_names(context, sample_plan, diagnostics);
  if (context.analysis.connectivity.measures_coupling) check_coupling(context, sample_plan, diagnostics);
  if (!diagnostics.get_all().empty()) return;
  if (!analysis_config.scores.empty())
    add_job(plan, make_subject_scores_job(sample_plan.cohort, analysis_config), subset.format_prefix() + "scores", 0);
  add_cached_signals(report, sample_plan.dataset, bands);
  ConnectivityPlanner planner(context, sections, sample_plan, routes, subset.format_prefix(), plan, report);
  for (const auto& [name, band] : bands) {
    analysis_config.band = name;
    analysis_config.nuisances.clear();
    diagnostics.catch_errors("", [&, current_band = std::span(&band, 1)] {
      for (const auto& nuisance : measure_nuisances(context, sections.data, sample_plan, current_band)) {
        analysis_config.nuisances.push_back(average_over_cells(nuisance, sample_plan));
      }
    });
    planner.add_band_jobs(band, analysis_config);
  }
}

}  // namespace

void plan_connectivity(const AnalysisContext& context, const DataSubset& subset, Plan& plan, PlanningReport& report) {
  const auto& analysis = context.analysis;
  auto& diagnostics = report.diagnostics;
  SampleGrouping grouping;
  diagnostics.catch_errors("", [&] {
    grouping.between_factors =
        make_factors(context, analysis.connectivity.between_factors, "between", is_reserved_for_factors);
  });
  diagnostics.catch_errors("", [&] {
    grouping.within_factors =
        make_factors(context, analysis.connectivity.within_factors, "within", is_reserved_for_factors);
  });

  // A connectivity sweep does not select a point: each point is a separate subset in the tables.
  for (SweepPoint point = 0; point < count_points(get_axis_sizes(analysis.sweep)); ++point) {
    auto point_subset = subset;
    if (!analysis.sweep.empty()) point_subset.split_levels.emplace_back("setting", format_point(analysis.sweep, point));
    DiagnosticList point_diagnostics;
    point_diagnostics.catch_errors("", [&] {
      plan_sweep_point(context, apply_sweep_point(analysis.sections, analysis.sweep, point), point_subset, grouping,
                       plan, report);
    });
    for (const auto& diagnostic : point_diagnostics.get_all())
      diagnostics.add(context.format_location("sweep." + diagnostic.location), diagnostic.message);
  }
}

}  // namespace spikestudy
