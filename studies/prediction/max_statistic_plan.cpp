#include "max_statistic_plan.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "planning/planning.hpp"

namespace spikestudy {
namespace {

// The test is exact for any candidates that are chosen independently of the labels, so this limit trades only
// statistical power for time.
constexpr std::size_t max_candidate_point_count = 16;

/// Returns, for each stage of the sweep, the configurations of the first points of a random search. If they do not
/// cover the whole sweep, the base configuration is added to represent the other points.
std::vector<std::vector<const TrialConfig*>> sample_candidate_configs(TrialConfigCache& trial_configs,
                                                                      const ValidationRun& validation_run) {
  const bool is_exhaustive = trial_configs.get_context().analysis.sections.search.method->is_exhaustive;
  auto stages = trial_configs.get_search_stages();
  for (auto& stage : stages)
    stage.trial_count =
        is_exhaustive ? max_candidate_point_count : std::min(max_candidate_point_count, stage.trial_count);
  HyperparameterSearch random_search({.method = random_sampler}, stages, 1, validation_run.make_search_random());
  std::vector<std::vector<const TrialConfig*>> candidates_by_stage;
  bool has_base_config = false;
  for (const auto& stage : stages) {
    auto& candidates = candidates_by_stage.emplace_back();
    for (const auto& request : random_search.ask()) {
      if (const auto* trial_config = trial_configs.get_config(random_search.get_trials()[request.trial_index].point))
        candidates.push_back(trial_config);
    }
    const auto sample_size = count_max_trials(random_sampler, std::span(stages).first(candidates_by_stage.size()));
    if (stage.space->count_combinations() > sample_size && !std::exchange(has_base_config, true))
      candidates.push_back(&trial_configs.get_base_config());
    random_search.start_next_stage();
  }
  return candidates_by_stage;
}

class MaxStatisticPlanner {
 public:
  MaxStatisticPlanner(Plan& plan, const TrialConfigCache& trial_configs, const ValidationRun& validation_run)
      : plan_(plan),
        validation_run_(validation_run),
        validation_(trial_configs.get_context().analysis.sections.validation),
        tested_models_(list_baseline_models(trial_configs.get_context().analysis.sections)) {
    std::erase_if(tested_models_, [](BaselineMethod model) { return !model->has_permutation_test; });
  }

  /// Configurations that differ only in their readout share a simulation.
  void add_cube_jobs(std::span<const TrialConfig* const> trial_configs) {
    std::map<std::pair<Hash, Hash>, std::vector<const TrialConfig*>> configs_by_network;
    for (const auto* trial_config : trial_configs) {
      configs_by_network[{trial_config->data->dataset->key,
                          validation_run_.make_documents(*trial_config).network_config->key}]
          .push_back(trial_config);
    }
    for (auto& entry : configs_by_network) {
      auto& network_configs = entry.second;
      std::ranges::sort(network_configs, {}, &TrialConfig::readout_key);
      std::vector<ReadoutParameters> readouts(network_configs.size());
      std::ranges::transform(network_configs, readouts.begin(), &TrialConfig::readout);
      auto documents = make_documents(*network_configs.front());
      documents.readouts = TypedDocument(readouts);
      add_candidate_jobs(
          *network_configs.front(), make_costs(*network_configs.front()).estimate_cube_job(readouts).seconds,
          [&](const Fold& fold) { return make_max_statistic_job(documents, fold, validation_.includes_controls); });
    }
  }

  /// A single baseline model without channel selection is skipped, because its ordinary permutation test is already
  /// exact.
  void add_baseline_jobs(std::span<const TrialConfig* const> trial_configs) {
    std::map<std::tuple<Hash, std::string, std::optional<std::size_t>, std::optional<SwarmConfig>>, const TrialConfig*>
        distinct_configs;
    for (const auto* trial_config : trial_configs) {
      distinct_configs.try_emplace(
          {trial_config->data->dataset->key, serialize_json(validation_run_.make_baseline_config(*trial_config, {})),
           trial_config->selected_channel_count, trial_config->swarm},
          trial_config);
    }
    for (const auto& entry : distinct_configs) {
      const auto& trial_config = *entry.second;
      if (!trial_config.selected_channel_count && (distinct_configs.size() == 1 || tested_models_.empty())) continue;
      const auto costs = make_costs(trial_config);
      const auto models = trial_config.selected_channel_count ? std::vector<BaselineMethod>() : tested_models_;
      add_candidate_jobs(trial_config,
                         (trial_config.selected_channel_count ? costs.estimate_selection_test_job()
                                                              : costs.estimate_baseline_job(models))
                             .seconds,
                         [&](const Fold& fold) {
                           return make_baseline_max_statistic_job(
                               make_documents(trial_config), validation_run_.make_baseline_config(trial_config, models),
                               fold);
                         });
    }
  }

  std::vector<std::vector<Hash>> take_job_keys() { return std::move(job_keys_); }

 private:
  PredictionCosts make_costs(const TrialConfig& trial_config) const {
    auto work = validation_run_.make_fold_work(trial_config);
    work.fold_count =
        static_cast<double>(trial_config.data->max_statistic_designs[validation_run_.repeat_index].fold_count);
    work.permutation_count = static_cast<double>(validation_.permutation_count);
    work.includes_controls = validation_.includes_controls;
    return {trial_config, work};
  }

  FoldDocuments make_documents(const TrialConfig& trial_config) const {
    auto documents = validation_run_.make_documents(trial_config);
    documents.design = trial_config.data->max_statistic_designs[validation_run_.repeat_index].design;
    return documents;
  }

  void add_candidate_jobs(const TrialConfig& trial_config, double cost_s,
                          const std::function<Job(const Fold&)>& make_job) {
    auto& keys = job_keys_.emplace_back();
    for (std::size_t fold_index = 0;
         fold_index < trial_config.data->max_statistic_designs[validation_run_.repeat_index].fold_count; ++fold_index) {
      auto fold = trial_config.make_fold({fold_index});
      fold.permutation_count = validation_.permutation_count;
      keys.push_back(add_job(plan_, make_job(fold), fmt::format("{}, fold {}", validation_run_.label, fold_index + 1),
                             cost_s, trial_config.data->dataset));
    }
  }

  Plan& plan_;
  const ValidationRun& validation_run_;
  const ValidationParameters& validation_;
  std::vector<BaselineMethod> tested_models_;
  std::vector<std::vector<Hash>> job_keys_;
};

}  // namespace

std::vector<std::vector<Hash>> add_max_statistic_jobs(Plan& plan, TrialConfigCache& trial_configs,
                                                      const ValidationRun& validation_run) {
  if (validation_run.protocol != Protocol::nested ||
      trial_configs.get_context().analysis.sections.validation.permutation_count == 0)
    return {};
  auto candidates_by_stage = sample_candidate_configs(trial_configs, validation_run);
  std::vector<const TrialConfig*> all_candidates;
  for (const auto& candidates : candidates_by_stage) std::ranges::copy(candidates, std::back_inserter(all_candidates));
  MaxStatisticPlanner planner(plan, trial_configs, validation_run);
  planner.add_baseline_jobs(all_candidates);
  if (all_candidates.size() <= 1) return planner.take_job_keys();
  // Stages share no simulation, so that an extension leaves the jobs of the earlier stages unchanged.
  for (auto& candidates : candidates_by_stage) {
    std::erase_if(candidates,
                  [](const TrialConfig* trial_config) { return trial_config->selected_channel_count.has_value(); });
    planner.add_cube_jobs(candidates);
  }
  return planner.take_job_keys();
}

}  // namespace spikestudy
