#include "prediction/final_costs.hpp"

#include <algorithm>

namespace spikestudy {
namespace {

FoldWork make_final_work(const Sections& sections, const ValidationRun& validation_run,
                         const TrialConfig& trial_config) {
  auto work = validation_run.make_fold_work(trial_config);
  work.stores_predictions = true;
  if (validation_run.protocol == Protocol::nested) {
    work.permutation_count = static_cast<double>(sections.validation.permutation_count);
    work.includes_controls = sections.validation.includes_controls;
  }
  return work;
}

/// Returns the number of combinations of the swept parameters whose path starts with one of `prefixes`.
double count_variants(const TrialConfigCache& trial_configs, std::initializer_list<std::string_view> prefixes) {
  double count = 1;
  for (const auto& axis : trial_configs.get_context().analysis.sweep) {
    if (std::ranges::any_of(prefixes, [&](std::string_view prefix) { return axis.first.starts_with(prefix); }))
      count *= static_cast<double>(axis.second.size());
  }
  return std::min(count, static_cast<double>(trial_configs.get_max_trial_count()));
}

/// Returns the configuration with the highest `get_size`, as far as changing one parameter at a time can find it.
template <class GetSize>
const TrialConfig& find_largest_config(TrialConfigCache& trial_configs, const GetSize& get_size) {
  constexpr std::size_t max_value_count = 16;
  const TrialConfig* largest_config = &trial_configs.get_base_config();
  double max_size = 0;
  SweepPoint largest_point = 0;
  const auto axis_sizes = get_axis_sizes(trial_configs.get_context().analysis.sweep);
  for (SweepPoint stride = count_points(axis_sizes); const auto axis_size : axis_sizes) {
    stride /= axis_size;
    const std::size_t value_count = std::min(axis_size, max_value_count);
    for (std::size_t i = 0, first_point = largest_point; i < value_count; ++i) {
      const SweepPoint point = first_point + stride * (i * (axis_size - 1) / std::max<std::size_t>(value_count - 1, 1));
      const auto* config = trial_configs.get_config(point);
      if (config == nullptr || get_size(*config) <= max_size) continue;
      max_size = get_size(*config);
      largest_config = config;
      largest_point = point;
    }
  }
  return *largest_config;
}

}  // namespace

FinalCosts::FinalCosts(const Sections& sections, const ValidationRun& validation_run, const TrialConfig& trial_config) {
  const auto work = make_final_work(sections, validation_run, trial_config);
  const PredictionCosts costs(trial_config, work);
  const std::span readouts(&trial_config.readout, 1);
  const auto models = list_baseline_models(sections);
  if (validation_run.protocol == Protocol::nested) fold = costs.estimate_cube_job(readouts);
  if (!models.empty()) baseline = costs.estimate_baseline_job(models);
  const bool has_covariates = !trial_config.data->covariates.empty();
  if (has_covariates) covariates = costs.estimate_baseline_job(std::array{BaselineMethod(covariate_baseline)});
  classifier = PredictionCosts(trial_config,
                               {.band_count = work.band_count, .fold_count = work.fold_count, .test_fold_count = 0})
                   .estimate_cube_job(readouts);
  // The first job on each worker also parses the dataset and filters the bands.
  const auto& data = *trial_config.data->costs;
  classifier.seconds +=
      data.parse_s +
      (validation_run.get_bands(trial_config).front().is_broadband() ? 0 : work.band_count * data.filter_s);
  const auto method_count =
      static_cast<double>(models.size() + (has_covariates ? 1 : 0) + (work.includes_controls ? 3 : 1));
  scoring_s = costs.estimate_scoring_s(method_count);
  score_messages = costs.estimate_score_messages(method_count);
}

void add_prediction_sizes(TrialConfigCache& trial_configs, std::span<const ValidationRun> validation_runs,
                          PlanningReport& report) {
  const auto& analysis = trial_configs.get_context().analysis;
  const auto& first_run = validation_runs.front();
  const auto estimate_job_bytes = [&](const TrialConfig& config) {
    const FinalCosts costs(analysis.sections, first_run, config);
    const auto selection_test =
        PredictionCosts(config, make_final_work(analysis.sections, first_run, config)).estimate_selection_test_job();
    return std::max({costs.fold.bytes, costs.baseline.bytes, config.selected_channel_count ? selection_test.bytes : 0});
  };
  const auto& config = find_largest_config(trial_configs, estimate_job_bytes);
  const auto& data = *config.data->costs;
  const auto work = make_final_work(analysis.sections, first_run, config);
  const PredictionCosts costs(config, work);
  const auto& cube = costs.get_cube_costs();
  const auto run_count = static_cast<double>(validation_runs.size());

  const double data_variant_count = count_variants(trial_configs, {"data.", "bands"});
  const double wiring_count = count_variants(trial_configs, {"cube.", "data.", "selection."}) * run_count *
                              (config.selected_channel_count ? work.fold_count * work.fold_count : 1);
  // The controls run at the points of the outer folds and of the max-statistic test.
  const double control_point_count = std::min(
      count_variants(trial_configs, {"cube.", "data.", "bands", "encoder.", "readout.bins"}), work.fold_count + 17);
  const double statistics_bytes = sizeof(ChannelStatistics) * data.sample_count * data.channel_count;
  add_cached_signals(report, config.data->sample_plan.dataset, config.bands);
  add_cached_bytes(report,
                   (data_variant_count - 1) * (work.band_count + 1) * data.signal_bytes +
                       data_variant_count * (2 * data.document_bytes + 1.5 * work.band_count * statistics_bytes) +
                       wiring_count * 2 * cube.cube_bytes +
                       work.band_count * (count_variants(trial_configs, {"data.", "bands", "encoder."}) *
                                              costs.estimate_cached_spike_bytes() +
                                          control_point_count * run_count * costs.estimate_cached_activity_bytes()));
  data.add_job_memory(report, work.band_count, estimate_job_bytes(config));

  MessageSize messages;
  for (const auto& validation_run : validation_runs) {
    const auto run_messages = FinalCosts(analysis.sections, validation_run, config).score_messages;
    messages = {messages.cell_count + run_messages.cell_count, messages.number_count + run_messages.number_count};
  }
  const double point_count = count_variants(trial_configs, {""});
  messages.cell_count += run_count * point_count * static_cast<double>(analysis.sweep.size() + 12);
  if (point_count > 1)
    messages.number_count += run_count * work.permutation_count * 4 * 3 * std::min(point_count, 17.0);
  messages.add_job_memory(report, 6 * data.document_bytes);

  // A classifier stores about one compressed byte for each spike count.
  const double classifier_bytes =
      work.band_count *
      (cube.model_bytes + data.sample_count * cube.neuron_count * static_cast<double>(config.readout.bin_count));
  report.master_bytes = std::max(report.master_bytes, 5 * classifier_bytes);
  report.store_bytes +=
      classifier_bytes + 9 * messages.cell_count + 20 * messages.number_count +
      work.band_count * cube.model_bytes * work.fold_count * static_cast<double>(config.data->nested_designs.size());
}

}  // namespace spikestudy
