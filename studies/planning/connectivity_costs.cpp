#include "planning/connectivity_costs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "spikestudy/connectivity/adjusted_weights.hpp"
#include "spikestudy/cube/training_subset.hpp"
#include "spikestudy/workers/connectivity_jobs.hpp"
#include "spikestudy/workers/memory_limits.hpp"

namespace spikestudy {
namespace {

constexpr double store_bytes_per_cell = 9;

std::size_t count_dataset_subjects(const Dataset& dataset) {
  return dataset.samples.empty() ? 1 : std::ranges::max(dataset.samples, {}, &Sample::subject_index).subject_index + 1;
}

}  // namespace

double estimate_resampling_s(const Cohort& cohort, double variable_count) {
  constexpr double resample_s_per_value = 0.3e-9;
  constexpr double overhead_variable_count = 50;  // Drawing and applying an arrangement.
  std::set<std::vector<std::string>> groups;
  for (const auto& subject : cohort.subjects) groups.insert(subject.levels);
  const auto group_count = static_cast<double>(groups.size());
  const auto subject_count = static_cast<double>(cohort.subjects.size());
  // Each between-subject term has sign flips and permutations. The scores of all within-subject terms number about as
  // many as the cells.
  const double between_term_count = std::exp2(static_cast<double>(cohort.between_factors.size())) - 1;
  const double flip_count = std::min<double>(std::exp2(subject_count - 1), max_arrangement_count);
  const double arrangement_count = flip_count + between_term_count * (flip_count + max_arrangement_count);
  return resample_s_per_value * arrangement_count * (variable_count + overhead_variable_count) *
         static_cast<double>(cohort.cells.size()) * (subject_count + 8 + group_count * (group_count + 2));
}

ConnectivityCosts::ConnectivityCosts(const SamplePlan& sample_plan, const CubeParameters& cube, PlanningReport& report)
    : sample_plan_(sample_plan),
      cube_(cube),
      report_(report),
      cube_costs_(sample_plan.neuron_layout, cube, static_cast<double>(sample_plan.dataset.channel_names.size())),
      cell_count_(static_cast<double>(sample_plan.cohort.cells.size())) {}

ConnectivityCosts::TrainingCosts ConnectivityCosts::add_training(const Dataset& dataset,
                                                                 std::optional<std::size_t> max_subject_steps,
                                                                 double retained_cube_count) const {
  const DataCosts data_costs(dataset);
  const std::size_t subject_count = count_dataset_subjects(dataset);
  const std::size_t samples_per_subject =
      std::max<std::size_t>(dataset.samples.size() / sample_plan_.cohort.cells.size() / subject_count, 1);
  const auto sample_length = static_cast<std::size_t>(data_costs.step_count / std::max(data_costs.sample_count, 1.0));
  const auto slices = select_training_slices(std::vector(samples_per_subject, sample_length), max_subject_steps);

  TrainingCosts costs{0, std::vector(subject_count * slices.size(), slices.front().steps.size())};
  const auto step_count = static_cast<double>(std::reduce(costs.step_counts.begin(), costs.step_counts.end()));
  const double encoded_value_count =
      data_costs.channel_count *
      static_cast<double>(subject_count * std::min(slices.size(), samples_per_subject) * sample_length);
  costs.seconds = data_costs.index_s + cube_costs_.wiring_s +
                  cell_count_ * (cube_costs_.estimate_training_s(step_count) +
                                 cube_costs_.sample_s * static_cast<double>(costs.step_counts.size()) +
                                 (encode_s_per_value + quality_s_per_value) * encoded_value_count);
  // The factor 2 covers the spikes and a shuffled copy.
  const double spike_bytes =
      2 * spike_bytes_per_value * std::min<double>(encoded_value_count, max_encoded_values_in_memory);
  data_costs.add_job_memory(
      report_, 1, spike_bytes + cube_costs_.simulation_bytes + cube_costs_.cube_bytes * (3 + retained_cube_count));
  return costs;
}

double ConnectivityCosts::add_subject_models_job(const Dataset& dataset, bool stores_models) const {
  // A stored model is held as a blob, and then in a message.
  const auto training = add_training(dataset, cube_.get_step_limit(), stores_models ? 2 * cell_count_ : 0);
  const double shuffled_model_count = std::ceil(32.0 / static_cast<double>(training.step_counts.size()));
  const double shuffled_s =
      shuffled_model_count * 2 * cube_costs_.setup_s +
      cube_costs_.train_step_s * static_cast<double>(count_shuffled_steps(training.step_counts, cube_));
  const MessageSize value{.number_count = 3 * cell_count_ * cube_costs_.channel_count};
  if (stores_models) {
    report_.store_bytes += cell_count_ * cube_costs_.model_bytes;
    report_.master_bytes = std::max(report_.master_bytes, 5 * cell_count_ * cube_costs_.model_bytes);
  }
  return training.seconds + cell_count_ * (shuffled_s + (stores_models ? cube_costs_.store_s : 0)) +
         value.estimate_s() + statistics_s_per_value * DataCosts(dataset).value_count;
}

double ConnectivityCosts::add_group_models_job(const Dataset& dataset, const ConnectivityOptions& options) const {
  constexpr double figure_step_count = 1000;
  constexpr double ranking_s_per_synapse = 4e-8, cluster_s_per_synapse_channel = 4e-9;
  const auto training =
      add_training(dataset, get_pooled_step_limit(cube_, count_dataset_subjects(dataset)), 3 * cell_count_);
  const auto& cohort = sample_plan_.cohort;
  double contrast_count = 0;
  for (const auto& contrasts : list_cell_contrasts(cohort)) contrast_count += static_cast<double>(contrasts.size());

  const bool is_fmri = dataset.preprocessing.kind == DataKind::fmri;
  const double channel_count = cube_costs_.channel_count;
  const auto sample_length = static_cast<double>(training.step_counts.front());
  const double connection_count = std::min(static_cast<double>(options.connection_count), cube_costs_.synapse_count);
  const double rows_per_model =
      100 + connection_count + 2 * std::min(sample_length, figure_step_count) +
      cube_costs_.neuron_count *
          static_cast<double>(options.latencies_ms.size() + options.routes.channel_names.size()) +
      (is_fmri ? 0 : cube_costs_.neuron_count + std::min(channel_count * channel_count / 2, 10 * channel_count));
  const auto key_column_count = static_cast<double>(cohort.subset_levels.size() + cohort.between_factors.size() +
                                                    cohort.within_factors.size() + 1);
  const MessageSize tables{cell_count_ * rows_per_model * (key_column_count + 7) +
                           contrast_count * connection_count * (key_column_count + 10)};
  tables.add_job_memory(report_, 3 * cell_count_ * cube_costs_.cube_bytes);
  report_.store_bytes += cell_count_ * cube_costs_.model_bytes + store_bytes_per_cell * tables.cell_count;

  const double cluster_s = is_fmri ? 0 : cluster_s_per_synapse_channel * cube_costs_.synapse_count * channel_count;
  const double latency_s = options.latencies_ms.empty()
                               ? 0
                               : static_cast<double>(training.step_counts.size()) *
                                     (cube_costs_.setup_s + 3 * cube_costs_.recall_step_s * sample_length);
  const double route_step_count =
      std::min<double>(max_route_step_count, sample_length * static_cast<double>(training.step_counts.size()));
  const double routes_s = static_cast<double>(options.routes.channel_names.size()) * route_step_count *
                          (cube_costs_.setup_s / sample_length + cube_costs_.recall_step_s);
  return training.seconds + DataCosts(dataset).parse_s + tables.estimate_s() +
         cell_count_ * (cube_costs_.store_s + cluster_s + latency_s + routes_s) +
         (cell_count_ + contrast_count) * ranking_s_per_synapse * cube_costs_.synapse_count;
}

double ConnectivityCosts::add_weight_tables_job(const WeightAnalysisConfig& config) const {
  constexpr double measure_count = 3;
  constexpr double anova_s_per_value = 1e-6, contrast_s_per_product = 2e-10, test_s = 2e-6, test_s_per_subject = 1e-7;
  const auto& cohort = sample_plan_.cohort;
  const auto subject_count = static_cast<double>(cohort.subjects.size());
  const auto site_count = static_cast<double>(config.sites.size());
  const double value_count = subject_count * cell_count_ * site_count;
  const double within_cell_count = cell_count_ * site_count;
  const auto count_levels = [&](const std::string& factor) {
    const auto within_index = std::ranges::find(cohort.within_factors, factor) - cohort.within_factors.begin();
    if (within_index == std::ssize(cohort.within_factors))
      return factor == "region" ? site_count : factor == "site" ? site_count / 2 : 3.0;
    std::set<std::string> levels;
    for (const auto& cell : cohort.cells) levels.insert(cell[within_index]);
    return static_cast<double>(levels.size());
  };
  double test_count = 3 * within_cell_count * static_cast<double>(config.scores.size());
  for (const auto& [factor, conditioning_factors] : config.tests.pairwise) {
    double pair_count = count_levels(factor) * (count_levels(factor) - 1) / 2;
    for (const auto& conditioning_factor : conditioning_factors) pair_count *= count_levels(conditioning_factor);
    test_count += pair_count;
  }

  const auto column_count = static_cast<double>(cohort.subset_levels.size() + cohort.between_factors.size() +
                                                cohort.within_factors.size() + 7);
  const MessageSize messages{
      column_count * (subject_count * cell_count_ * (cube_costs_.channel_count + site_count + 2) +
                      measure_count * within_cell_count) +
          25 * measure_count * test_count,
      measure_count * subject_count * cell_count_ * cube_costs_.channel_count};
  messages.add_job_memory(report_, 2 * sizeof(double) * within_cell_count * within_cell_count + 500 * value_count);
  report_.store_bytes += store_bytes_per_cell * messages.cell_count;

  const auto pass_count = static_cast<double>(1 + config.tests.simple_effects.size() + config.tests.pairwise.size());
  const double tests_s =
      pass_count * anova_s_per_value * value_count + test_count * (test_s + test_s_per_subject * subject_count) +
      (config.tests.runs_anova ? within_cell_count * within_cell_count * (2e-8 + contrast_s_per_product * subject_count)
                               : 0);
  return messages.estimate_s() + measure_count * static_cast<double>(1 + config.nuisances.size()) * tests_s;
}

double ConnectivityCosts::add_channel_tests_job(const WeightAnalysisConfig& config) const {
  constexpr double measure_count = 2, column_count = 12, p_value_s = 8e-6;
  const auto& cohort = sample_plan_.cohort;
  const auto channel_count = static_cast<double>(config.channel_names.size());
  const auto effect_count =
      static_cast<double>(list_effect_names({cohort.within_factors, cohort.between_factors}, false).size());
  const double test_count = measure_count * effect_count * channel_count;
  const MessageSize messages{column_count * test_count,
                             measure_count * static_cast<double>(cohort.subjects.size()) * cell_count_ * channel_count};
  messages.add_job_memory(report_);
  report_.store_bytes += store_bytes_per_cell * messages.cell_count;
  return messages.estimate_s() + measure_count * estimate_resampling_s(cohort, channel_count) + p_value_s * test_count;
}

double ConnectivityCosts::add_waveforms_job(std::size_t group_count) const {
  constexpr double interval_s = 3e-6;
  const auto& cohort = sample_plan_.cohort;
  const DataCosts data_costs(sample_plan_.dataset);
  const auto groups = static_cast<double>(group_count);
  double wave_count = cell_count_ * groups * (groups + 1) / 2;
  for (const auto& contrasts : list_cell_contrasts(cohort))
    wave_count += groups * static_cast<double>(contrasts.size());
  const double wave_size = data_costs.channel_count * data_costs.max_sample_length;
  const auto column_count = static_cast<double>(cohort.subset_levels.size() + cohort.between_factors.size() +
                                                cohort.within_factors.size() + 7);
  const MessageSize tables{wave_count * wave_size * column_count};
  const double response_count =
      cohort.subjects.size() > 1 ? static_cast<double>(cohort.subjects.size()) * cell_count_ : data_costs.sample_count;
  tables.add_job_memory(report_, 2 * sizeof(double) * response_count * wave_size);
  report_.store_bytes += store_bytes_per_cell * tables.cell_count;
  return data_costs.index_s + data_costs.parse_s + statistics_s_per_value * data_costs.value_count +
         tables.estimate_s() + interval_s * wave_count * wave_size;
}

}  // namespace spikestudy
