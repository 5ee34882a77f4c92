#include "trial_config.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "checks/nuisances.hpp"
#include "config/sweep.hpp"
#include "data/covariates.hpp"
#include "forecasting/forecast_settings.hpp"
#include "method_notes.hpp"
#include "planning/planning.hpp"
#include "search_stages.hpp"
#include "spikestudy/cube/training_subset.hpp"
#include "spikestudy/validation/exchangeability.hpp"

namespace spikestudy {
namespace {

bool affects_samples(const std::string& path) {
  return path.starts_with("data.") || path == "cube.box" || path == "cube.neurons" || path == "cube.map" ||
         path == "cube.map_column" || path == "cube.map_space";
}

/// Serializes the keys of `cube` that determine the NeuronLayout.
std::string serialize_neuron_settings(CubeSection cube) {
  cube.parameters = {};
  return serialize_json(cube);
}

PreparedData::FoldDesign make_fold_design(const CrossValidationDesign& design) {
  return {TypedDocument(design), count_folds(design)};
}

/// Throws InputError if a method that mixes channels would have more than `max_mixed_channel_count` of them.
void check_mixed_channel_count(const AnalysisContext& context, const Sections& sections, std::size_t channel_count) {
  if (channel_count <= max_mixed_channel_count) return;
  const auto models = list_baseline_models(sections);
  const bool has_covariance_model = std::ranges::count(models, BaselineMethod(tangent_baseline)) > 0;
  const char* const key = sections.cube.parameters.inputs == InputWiring::mixed ? "cube.inputs"
                          : sections.encoder.whiten                             ? "encoder.whiten"
                          : has_covariance_model                                ? "validation"
                                                                                : nullptr;
  if (key == nullptr) return;
  throw InputError(context.format_location(key),
                   fmt::format("mixed inputs, whitening and the method tangent allow at most {} channels, and the data "
                               "have {}; set selection.count, or list fewer channels in data.channels",
                               max_mixed_channel_count, channel_count));
}

/// The master keeps every job in memory, and planning takes time for each. Throws InputError beyond the limit.
void check_sweep_size(const AnalysisContext& context, const TrialConfig& base_config, std::size_t trial_count) {
  constexpr double max_score_count = 2e7;
  const auto& sections = context.analysis.sections;
  const auto point_count = static_cast<double>(trial_count);
  const auto fold_count = base_config.data->nested_designs.front().fold_count;
  // With halving, most points are scored on only one or two inner folds.
  const std::size_t inner_fold_count = sections.search.halving_factor ? 2 : fold_count - 1;
  const auto scores_per_point = static_cast<double>(
      (fold_count * inner_fold_count + base_config.data->paper_design.fold_count) * sections.validation.repeat_count *
      (sections.readout.combine_bands ? 1 : base_config.bands.size()));
  if (point_count == 1 || point_count * scores_per_point <= max_score_count) return;
  throw InputError(
      context.format_location("sweep"),
      fmt::format("needs {:.3g} inner scores ({:.0f} points, each on {:.0f} combinations of folds, bands and repeats), "
                  "and the limit is {:.0e}; use fewer points or validation.folds, or set search.halving",
                  point_count * scores_per_point, point_count, scores_per_point, max_score_count));
}

/// Returns std::nullopt if all channels are used.
std::optional<std::size_t> get_selection_count(const Sections& sections, const Dataset& dataset) {
  return sections.selection.count < dataset.channel_names.size() ? sections.selection.count : std::nullopt;
}

}  // namespace

std::vector<BaselineMethod> list_baseline_models(const Sections& sections) {
  const auto& validation = sections.validation;
  std::set models(validation.comparison_models.begin(), validation.comparison_models.end());
  if (validation.includes_controls) models.insert(ridge_baseline);
  if (validation.includes_controls && sections.data.kind == DataKind::eeg) models.insert(tangent_baseline);
  models.erase(covariate_baseline);
  return {models.begin(), models.end()};
}

Fold TrialConfig::make_fold(std::vector<std::size_t> test_folds) const {
  Fold fold{std::move(test_folds), selected_channel_count};
  fold.swarm = swarm;
  // The mean over time measures the response only for a voxel. For filtered EEG, it is noise.
  if (selected_channel_count && data->sample_plan.dataset.preprocessing.kind != DataKind::fmri) {
    fold.selection_measure = SelectionMeasure::baseline_features;
  }
  return fold;
}

TrialConfig make_trial_config(const AnalysisContext& context, const Sections& sections,
                              std::shared_ptr<const PreparedData> data, OrderedMap<Band> bands) {
  auto readout = normalize_parameters(sections.readout);
  readout.combine_bands = false;
  const auto& sample_plan = data->sample_plan;
  const bool uses_swarm = sections.selection.method == SelectionMethod::swarm;
  if (sections.selection.count && !uses_swarm && !context.analysis.type->has_classes) {
    throw InputError(
        context.format_location("selection.count"),
        R"(SNR selection requires classes, so it does not apply to regression; set selection.method to "swarm")");
  }
  const auto selected_channel_count = get_selection_count(sections, sample_plan.dataset);
  std::optional<SwarmConfig> swarm;
  if (selected_channel_count && uses_swarm)
    swarm = {sections.selection.swarm, sections.encoder.scope == EncoderScope::subject};
  check_mixed_channel_count(context, sections,
                            selected_channel_count.value_or(sample_plan.dataset.channel_names.size()));
  return {std::move(data),
          std::move(bands),
          normalize_parameters(sections.encoder),
          sections.cube.parameters,
          selected_channel_count,
          readout,
          Hasher().add(serialize_json(readout)).finish(),
          swarm};
}

TrialConfigCache::TrialConfigCache(AnalysisContext context, DataSubset subset)
    : context_(std::move(context)), subset_(std::move(subset)), search_stages_(make_search_stages(context_)) {
  const auto& analysis = context_.analysis;
  sweeps_data_ = std::ranges::any_of(analysis.sweep, affects_samples, &SweepAxes::value_type::first);
  DiagnosticList diagnostics;
  if (analysis.covariates.empty() &&
      std::ranges::count(analysis.sections.validation.comparison_models, BaselineMethod(covariate_baseline)) > 0) {
    diagnostics.add(context_.format_location("validation.compare"),
                    R"(the model "covariates" needs columns; list them in the analysis's key "covariates")");
  }
  diagnostics.catch_errors("", [&] {
    if (analysis.horizon_s) forecast_design_builder_.emplace(context_, subset_.format_prefix());
    design_builder_.emplace(context_, subset_);
  });
  diagnostics.catch_errors("", [&] { base_config_ = make_config(analysis.sections); });
  if (base_config_ && design_builder_ && base_config_->data->nested_designs.front().fold_count < 3 &&
      count_points(get_axis_sizes(analysis.sweep)) > 1) {
    diagnostics.add(context_.format_location("sweep"),
                    subset_.format_prefix() + "a nested sweep needs at least three folds");
  }
  diagnostics.throw_if_any();
  check_sweep_size(context_, *base_config_, get_max_trial_count());
}

CrossValidationDesign TrialConfigCache::add_unit_designs(const Sections& sections, PreparedData& data) const {
  CrossValidationDesign design;
  for (std::size_t repeat_index = 0; repeat_index < sections.validation.repeat_count; ++repeat_index) {
    design = design_builder_->make_design(data.sample_plan, sections.seed + repeat_index);
    data.nested_designs.push_back(make_fold_design(design));
    data.max_statistic_designs.push_back(
        make_fold_design(design_builder_->merge_folds(design, data.sample_plan, sections.seed + repeat_index)));
  }
  for (auto& note : design_builder_->list_notes(data.sample_plan, design))
    data.sample_plan.notes.push_back(std::move(note));
  auto decisions = design_builder_->list_decisions(data.sample_plan, design);
  if (design.class_count == 0) {
    data.observation_unit = get_or_insert(decisions, "permutation_unit").front() == "subject" ? "subject" : "recording";
  }
  data.independent_unit = get_or_insert(decisions, "interval_unit").front();
  std::ranges::move(decisions, std::back_inserter(data.sample_plan.decisions));
  data.time_confound = find_time_confound(design, make_sample_hierarchy(data.sample_plan));
  add_method_notes(context_.analysis, design, make_sample_hierarchy(data.sample_plan), data.sample_plan.notes);
  if (sections.validation.protocol == Protocol::paper) {
    data.paper_design =
        make_fold_design(make_leave_one_out_design(design_builder_->make_design(data.sample_plan, sections.seed)));
  }
  return design;
}

CrossValidationDesign TrialConfigCache::add_forecast_designs(const Sections& sections, PreparedData& data) {
  auto design = forecast_design_builder_->make_design(sections.data, data.sample_plan);
  data.nested_designs.assign(sections.validation.repeat_count, make_fold_design(design));
  data.max_statistic_designs = data.nested_designs;
  return design;
}

std::shared_ptr<const PreparedData> TrialConfigCache::prepare_data(const Sections& sections,
                                                                   DiagnosticList& diagnostics) {
  const auto key = sweeps_data_ ? serialize_json(sections.data) + serialize_neuron_settings(sections.cube) : "";
  if (const auto match = prepared_data_.find(key); match != prepared_data_.end()) return match->second;

  auto data = std::make_shared<PreparedData>(PreparedData{plan_samples(
      context_, sections, subset_, design_builder_ ? design_builder_->get_grouping() : SampleGrouping{}, diagnostics)});
  const bool has_valid_covariates = diagnostics.catch_errors("", [&] {
    for (auto& entry : read_covariates(context_, data->sample_plan))
      data->covariates.push_back(std::move(entry.second));
  });
  if (!design_builder_ || !data->sample_plan.is_complete || !has_valid_covariates) return data;
  diagnostics.catch_errors("", [&] {
    const auto design =
        forecast_design_builder_ ? add_forecast_designs(sections, *data) : add_unit_designs(sections, *data);
    data->costs.emplace(data->sample_plan.dataset);
    data->class_count = design.class_count;
    data->unit_count = count_groups(design.units);
    data->dataset = TypedDocument(data->sample_plan.dataset);
    data->neuron_layout = TypedDocument(data->sample_plan.neuron_layout);
    prepared_data_.emplace(key, data);
  });
  return data;
}

TrialConfig TrialConfigCache::make_config(const Sections& sections) {
  if (context_.analysis.horizon_s) check_forecast_settings(context_, sections);
  DiagnosticList diagnostics;
  auto data = prepare_data(sections, diagnostics);
  auto bands = check_cube_and_bands(context_, sections, data->sample_plan, diagnostics);
  diagnostics.throw_if_any();
  if (base_config_ &&
      (data->nested_designs.front().fold_count != base_config_->data->nested_designs.front().fold_count ||
       data->paper_design.fold_count != base_config_->data->paper_design.fold_count)) {
    throw InputError("", "this setting changes the number of folds");
  }
  return make_trial_config(context_, sections, std::move(data), std::move(bands));
}

std::vector<std::string> TrialConfigCache::open_swept_files() {
  constexpr std::array<std::string_view, 4> file_keys{"cube.map", "cube.neurons", "data.mask", "data.positions"};
  std::vector<std::string> map_notes;
  for (const auto& axis : context_.analysis.sweep) {
    if (std::ranges::count(file_keys, axis.first) == 0) continue;
    for (SweepPoint point = 0; point < axis.second.size(); ++point) {
      // An invalid value is reported in the table `sweep`.
      DiagnosticList diagnostics;
      diagnostics.catch_errors("", [&] {
        const auto sections = apply_sweep_point(context_.analysis.sections, {axis}, point);
        const auto data = prepare_data(sections, diagnostics);
        for (const auto& note : data->sample_plan.notes) {
          if (axis.first == "cube.map" && note.code.starts_with("map_"))
            map_notes.push_back(fmt::format("{}: {}", sections.cube.map, note.text));
        }
      });
    }
  }
  return map_notes;
}

std::set<std::optional<std::size_t>> TrialConfigCache::list_selection_counts() const {
  const auto& analysis = context_.analysis;
  const auto axis = std::ranges::find(analysis.sweep, "selection.count", &SweepAxes::value_type::first);
  if (axis == analysis.sweep.end()) return {base_config_->selected_channel_count};
  std::set<std::optional<std::size_t>> counts;
  for (SweepPoint point = 0; point < axis->second.size(); ++point) {
    // An invalid value is reported in the table `sweep`.
    DiagnosticList().catch_errors("", [&] {
      counts.insert(get_selection_count(apply_sweep_point(analysis.sections, {*axis}, point),
                                        base_config_->data->sample_plan.dataset));
    });
  }
  return counts;
}

std::string TrialConfigCache::find_confound(std::span<const Band> bands) const {
  if (forecast_design_builder_) return "";  // It has no permutation test.
  const auto& data = *base_config_->data;
  for (const auto& nuisance : measure_nuisances(context_, context_.analysis.sections.data, data.sample_plan, bands)) {
    if (is_confounded(nuisance, data.nested_designs.front().design.parse_text())) return nuisance.withheld_reason;
  }
  return data.time_confound;
}

const TrialConfig* TrialConfigCache::get_config(SweepPoint point) {
  if (const auto match = valid_configs_.find(point); match != valid_configs_.end()) return &match->second;
  if (validation_errors_.contains(point)) return nullptr;
  const auto& analysis = context_.analysis;
  try {
    return &valid_configs_.emplace(point, make_config(apply_sweep_point(analysis.sections, analysis.sweep, point)))
                .first->second;
  } catch (const InputError& error) {
    // The location is omitted, because it contains a file path, which must not enter job keys.
    const auto& diagnostic = error.get_diagnostics().front();
    const auto is_axis = std::ranges::count(analysis.sweep, diagnostic.location, &SweepAxes::value_type::first) > 0;
    validation_errors_.emplace(point, (is_axis ? diagnostic.location + " " : "") + diagnostic.message);
    return nullptr;
  }
}

std::vector<const TrialConfig*> TrialConfigCache::sample_built_configs(std::size_t max_count) const {
  std::vector<SweepPoint> points;
  points.reserve(valid_configs_.size());
  for (const auto& entry : valid_configs_) points.push_back(entry.first);
  std::ranges::sort(points);
  std::vector configs{&get_base_config()};
  for (const auto index : select_evenly(points.size(), max_count)) configs.push_back(&valid_configs_.at(points[index]));
  return configs;
}

std::string TrialConfigCache::get_validation_error(SweepPoint point) const {
  const auto match = validation_errors_.find(point);
  return match == validation_errors_.end() ? "" : match->second;
}

}  // namespace spikestudy
