#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "max_statistic_plan.hpp"
#include "planning/planning.hpp"
#include "prediction/final_costs.hpp"
#include "spikestudy/common/containers.hpp"

namespace spikestudy {
namespace {

/// All jobs of a round are planned at once, but their values are processed in batches. This lets `status` show the best
/// setting while a grid search is running, and keeps the master from blocking while it reads a whole sweep.
constexpr std::size_t result_batches_per_round = 64;
constexpr std::size_t max_cost_sample_size = 16;

/// Plans all validation runs of one band, or of all bands combined: the search rounds, then the outer folds, then the
/// tables.
class PredictionPlanner : public std::enable_shared_from_this<PredictionPlanner> {
 public:
  PredictionPlanner(std::shared_ptr<TrialConfigCache> trial_configs, TypedDocument<Cohort> cohort,
                    std::string band_name, const std::vector<std::size_t>& band_indices)
      : trial_configs_(std::move(trial_configs)),
        cohort_(std::move(cohort)),
        band_name_(std::move(band_name)),
        label_(trial_configs_->get_subset().format_prefix() + band_name_) {
    for (const auto protocol : std::set{Protocol::nested, get_validation().protocol}) {
      for (std::size_t repeat_index = 0; repeat_index < get_validation().repeat_count; ++repeat_index) {
        auto label = protocol == Protocol::paper ? label_ + ", paper" : label_;
        if (get_validation().repeat_count > 1) label += fmt::format(", repeat {}", repeat_index + 1);
        nested_searches_.emplace_back(
            *trial_configs_,
            ValidationRun{protocol, repeat_index, get_analysis().sections.seed + repeat_index, band_indices, label});
      }
    }
    withheld_reason_ = trial_configs_->find_confound(
        nested_searches_.front().get_validation_run().get_bands(trial_configs_->get_base_config()));
  }

  void start_search(Plan& plan, PlanningReport& report) {
    std::vector<ValidationRun> validation_runs;
    validation_runs.reserve(nested_searches_.size());
    for (const auto& nested_search : nested_searches_) validation_runs.push_back(nested_search.get_validation_run());
    add_prediction_sizes(*trial_configs_, validation_runs, report);

    for (const auto& nested_search : nested_searches_)
      max_statistic_keys_.push_back(add_max_statistic_jobs(plan, *trial_configs_, nested_search.get_validation_run()));
    for (auto& nested_search : nested_searches_) {
      for (std::size_t group_index = 0; group_index < nested_search.get_group_count(); ++group_index)
        start_round(plan, nested_search, group_index);
    }
    cost_sample_ = trial_configs_->sample_built_configs(max_cost_sample_size);
    continue_plan(plan);
  }

 private:
  struct ResultBatch {
    NestedSearch* nested_search;
    std::size_t group_index;
    std::vector<Hash> job_keys;
    bool ends_round;
  };

  /// Adds the jobs of a group's next round, if it has one, and queues their batches.
  void start_round(Plan& plan, NestedSearch& nested_search, std::size_t group_index) {
    const auto keys = nested_search.ask(plan, group_index);
    const auto batch_size = 1 + keys.size() / result_batches_per_round;
    for (auto remaining_keys = std::span(keys); !remaining_keys.empty();) {
      const auto batch_keys = remaining_keys.first(std::min(batch_size, remaining_keys.size()));
      remaining_keys = remaining_keys.subspan(batch_keys.size());
      pending_batches_.push_back(
          {&nested_search, group_index, {batch_keys.begin(), batch_keys.end()}, remaining_keys.empty()});
    }
  }

  /// Adds a continuation for the next batch or, when all searches have finished, the remaining jobs.
  void continue_plan(Plan& plan) {
    if (pending_batches_.empty()) return add_final_jobs(plan);
    auto batch = std::move(pending_batches_.front());
    pending_batches_.pop_front();
    // The 2 covers the classifier job and the tables job.
    Continuation continuation{.dependencies = std::exchange(batch.job_keys, {}), .expected_job_count = 2};
    for (const auto& nested_search : nested_searches_) add_remaining_work_estimate(nested_search, continuation);
    continuation.expand = [self = shared_from_this(), batch](std::span<const std::string> values) {
      batch.nested_search->tell(batch.group_index, values);
      Plan next_plan;
      if (batch.ends_round) self->start_round(next_plan, *batch.nested_search, batch.group_index);
      self->continue_plan(next_plan);
      next_plan.status_message = self->nested_searches_.front().format_status_message(next_plan.continuations.empty());
      return next_plan;
    };
    plan.continuations.push_back(std::move(continuation));
  }

  const AnalysisSettings& get_analysis() const { return trial_configs_->get_context().analysis; }
  const ValidationParameters& get_validation() const { return get_analysis().sections.validation; }

  void add_remaining_work_estimate(const NestedSearch& nested_search, Continuation& continuation) const {
    const auto& validation_run = nested_search.get_validation_run();
    const auto final_job_count = validation_run.protocol == Protocol::nested ? nested_search.get_fold_count() : 0;
    const auto baseline_models = list_baseline_models(get_analysis().sections);
    const auto baseline_job_count = nested_search.get_fold_count() * ((baseline_models.empty() ? 0U : 1U) +
                                                                      (get_analysis().covariates.empty() ? 0U : 1U));
    continuation.expected_job_count +=
        static_cast<std::size_t>(nested_search.estimate_remaining_job_count()) + final_job_count + baseline_job_count;
    const double inner_job_count = nested_search.estimate_remaining_job_count();
    for (const auto* trial_config : cost_sample_) {
      const FinalCosts costs(get_analysis().sections, validation_run, *trial_config);
      const double inner_s = PredictionCosts(*trial_config, validation_run.make_fold_work(*trial_config))
                                 .estimate_cube_job({&trial_config->readout, 1})
                                 .seconds;
      const double classifier_s = &nested_search == &nested_searches_.front() ? costs.classifier.seconds : 0;
      continuation.expected_cost_s += (inner_job_count * (job_overhead_s + inner_s) +
                                       static_cast<double>(nested_search.get_fold_count()) *
                                           (costs.fold.seconds + costs.baseline.seconds + costs.covariates.seconds) +
                                       classifier_s + costs.scoring_s) /
                                      static_cast<double>(cost_sample_.size());
      const double longest_job_s = std::max({costs.fold.seconds, costs.baseline.seconds, classifier_s, inner_s});
      continuation.expected_longest_job_s =
          std::max({continuation.expected_longest_job_s, longest_job_s, costs.scoring_s});
      continuation.expected_critical_path_s =
          std::max(continuation.expected_critical_path_s,
                   nested_search.estimate_remaining_round_count() * inner_s + longest_job_s + costs.scoring_s);
    }
  }

  void add_final_jobs(Plan& plan) {
    const bool sweeps_method =
        std::ranges::count(get_analysis().sweep, "readout.method", &SweepAxes::value_type::first) > 0;
    ScoreTableConfig table_config{band_name_,
                                  sweeps_method ? cube_method : get_analysis().sections.readout.method.get_name(),
                                  {},
                                  get_analysis().sweep};
    table_config.observation_unit = trial_configs_->get_base_config().data->observation_unit;
    table_config.withheld_reason = withheld_reason_;
    table_config.independent_unit = trial_configs_->get_base_config().data->independent_unit;
    for (const auto band_index : nested_searches_.front().get_validation_run().band_indices)
      table_config.band_names.push_back(trial_configs_->get_base_config().bands[band_index].first);
    if (get_analysis().type->has_classes) {
      for (const auto& cell : trial_configs_->get_base_config().data->sample_plan.cohort.cells)
        table_config.class_names.push_back(cell.front());
    }
    double scoring_s = 0;
    for (std::size_t i = 0; i < nested_searches_.size(); ++i) {
      const auto& nested_search = nested_searches_[i];
      scoring_s +=
          FinalCosts(get_analysis().sections, nested_search.get_validation_run(), trial_configs_->get_base_config())
              .scoring_s;
      ValidationRecord validation_record{get_enum_name(nested_search.get_validation_run().protocol),
                                         nested_search.get_validation_run().repeat_index,
                                         {},
                                         nested_search.list_trials()};
      for (std::size_t fold_index = 0; fold_index < nested_search.get_fold_count(); ++fold_index)
        validation_record.folds.push_back(add_outer_fold_jobs(plan, nested_search, fold_index));
      for (const auto& candidate_keys : max_statistic_keys_[i]) {
        auto& input_indices = validation_record.max_statistic_inputs.emplace_back();
        for (const auto& key : candidate_keys) input_indices.push_back(add_input(key));
      }
      table_config.validations.push_back(std::move(validation_record));
    }
    table_config.classifier = add_classifier_job(plan, nested_searches_.front());
    table_config.regions = regions_;
    add_job(plan, make_score_tables_job({cohort_, TypedDocument(table_config), data_documents_}, input_keys_), label_,
            scoring_s);
  }

  ValidationRecord::FoldRecord add_outer_fold_jobs(Plan& plan, const NestedSearch& nested_search,
                                                   std::size_t fold_index) {
    const auto& validation_run = nested_search.get_validation_run();
    const bool is_nested = validation_run.protocol == Protocol::nested;
    const auto point = nested_search.get_selected_point(fold_index);
    const auto& trial_config = point ? *trial_configs_->get_config(*point) : trial_configs_->get_base_config();
    auto fold = trial_config.make_fold({fold_index});
    fold.stores_predictions = true;
    if (is_nested) fold.permutation_count = get_validation().permutation_count;
    const auto label = fmt::format("{}, fold {}", validation_run.label, fold_index + 1);
    const FinalCosts costs(get_analysis().sections, validation_run, trial_config);
    auto documents = validation_run.make_documents(trial_config);
    ValidationRecord::FoldRecord fold_record{.dataset_index = get_dataset_index(documents, trial_config),
                                             .point = point.value_or(0)};
    if (point && is_nested) {
      documents.readouts = TypedDocument(std::vector{trial_config.readout});
      fold_record.cube_input_index =
          add_input(add_job(plan, make_final_fold_job(documents, fold, get_validation().includes_controls), label,
                            costs.fold.seconds, documents.dataset));
    } else if (point) {
      const auto evaluation = nested_search.get_evaluation(*point, fold_index);
      fold_record.cube_input_index = add_input(evaluation.job_key);
      fold_record.readout_index = evaluation.readout_index;
    }
    const auto baseline_config =
        validation_run.make_baseline_config(trial_config, list_baseline_models(get_analysis().sections));
    if (!baseline_config.models.empty()) {
      fold_record.baseline_input_index = add_input(add_job(plan, make_baseline_job(documents, baseline_config, fold),
                                                           label, costs.baseline.seconds, documents.dataset));
    }
    if (!trial_config.data->covariates.empty()) {
      auto covariate_config = validation_run.make_baseline_config(trial_config, {covariate_baseline});
      covariate_config.covariates = trial_config.data->covariates;
      covariate_config.centers_subjects = false;  // Centring would make every covariate 0.
      fold.selected_channel_count.reset();
      fold.selection_measure.reset();
      fold.swarm.reset();
      fold_record.covariate_input_index = add_input(add_job(plan, make_baseline_job(documents, covariate_config, fold),
                                                            label, costs.covariates.seconds, documents.dataset));
    }
    return fold_record;
  }

  std::optional<ValidationRecord::FoldRecord> add_classifier_job(Plan& plan, const NestedSearch& nested_search) {
    const auto point = nested_search.get_modal_point();
    if (!point) return std::nullopt;
    const auto& trial_config = *trial_configs_->get_config(*point);
    auto documents = nested_search.get_validation_run().make_documents(trial_config);
    documents.readouts = TypedDocument(std::vector{trial_config.readout});
    const auto key = add_job(
        plan, make_classifier_job(documents, trial_config.make_fold({})), label_,
        FinalCosts(get_analysis().sections, nested_search.get_validation_run(), trial_config).classifier.seconds,
        documents.dataset);
    return ValidationRecord::FoldRecord{.dataset_index = get_dataset_index(documents, trial_config),
                                        .cube_input_index = add_input(key),
                                        .point = *point};
  }

  std::size_t add_input(const Hash& key) {
    input_keys_.push_back(key);
    return input_keys_.size() - 1;
  }

  std::size_t get_dataset_index(const FoldDocuments& documents, const TrialConfig& trial_config) {
    const auto matches_keys = [&](const DataDocuments& data) {
      return data.dataset->key == documents.dataset->key && data.design->key == documents.design->key;
    };
    const std::size_t dataset_index = std::ranges::find_if(data_documents_, matches_keys) - data_documents_.begin();
    if (dataset_index < data_documents_.size()) return dataset_index;
    data_documents_.push_back({documents.dataset, documents.design});
    if (const auto& regions = trial_config.data->sample_plan.regions) regions_.push_back(*regions);
    return dataset_index;
  }

  std::shared_ptr<TrialConfigCache> trial_configs_;
  TypedDocument<Cohort> cohort_;
  std::string band_name_;
  std::string label_;
  std::string withheld_reason_;  ///< See ScoreTableConfig.
  std::vector<NestedSearch> nested_searches_;
  std::vector<std::vector<std::vector<Hash>>> max_statistic_keys_;  ///< Indexed like `nested_searches_`.
  std::vector<const TrialConfig*> cost_sample_;  ///< Stands for the points that are not selected yet.
  std::deque<ResultBatch> pending_batches_;
  std::vector<DataDocuments> data_documents_;  ///< Passed to make_score_tables_job(), as is `input_keys_`.
  std::vector<Hash> input_keys_;
  std::vector<RegionLabels> regions_;  ///< See ScoreTableConfig.
};

void add_prediction_decisions(Plan& plan, const TrialConfigCache& trial_configs, const TypedDocument<Cohort>& cohort) {
  const auto& sample_plan = trial_configs.get_base_config().data->sample_plan;
  auto decisions = sample_plan.decisions;
  std::size_t max_input_count = 0;
  for (const auto& count : trial_configs.list_selection_counts()) {
    get_or_insert(decisions, "selection_count").push_back(count ? std::to_string(*count) : "all");
    max_input_count = std::max(max_input_count, count.value_or(sample_plan.dataset.channel_names.size()));
  }
  add_decisions_job(plan, cohort, std::move(decisions), max_input_count, trial_configs.get_subset().format_prefix());
}

}  // namespace

void plan_prediction(const AnalysisContext& context, const DataSubset& subset, Plan& plan, PlanningReport& report) {
  const auto trial_configs = std::make_shared<TrialConfigCache>(context, subset);
  if (count_points(get_axis_sizes(context.analysis.sweep)) == 1 && trial_configs->get_config(0) == nullptr) {
    throw InputError(context.format_location("sweep"), trial_configs->get_validation_error(0));
  }
  if (!report.diagnostics.get_all().empty()) return;

  const auto& bands = trial_configs->get_base_config().bands;
  const SampleCountPlan sample_count_plan(plan, trial_configs->get_base_config().data->sample_plan,
                                          subset.format_prefix(), report);
  for (const auto& note : trial_configs->open_swept_files()) append_unique(report.notes, note);
  add_prediction_decisions(plan, *trial_configs, sample_count_plan.cohort);
  const auto initial_job_count = plan.jobs.size();
  const auto plan_bands = [&](const std::string& name, const std::vector<std::size_t>& band_indices) {
    std::make_shared<PredictionPlanner>(trial_configs, sample_count_plan.cohort, name, band_indices)
        ->start_search(plan, report);
  };
  if (context.analysis.sections.readout.combine_bands) {
    std::vector<std::size_t> all_band_indices(bands.size());
    std::iota(all_band_indices.begin(), all_band_indices.end(), 0);
    plan_bands("all", all_band_indices);
  } else {
    for (std::size_t band_index = 0; band_index < bands.size(); ++band_index)
      plan_bands(bands[band_index].first, {band_index});
  }
  constexpr double store_bytes_per_job = 600;
  report.store_bytes += store_bytes_per_job * static_cast<double>(plan.jobs.size() - initial_job_count);
}

}  // namespace spikestudy
