#include "nested_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "planning/planning.hpp"

namespace spikestudy {

std::vector<Band> ValidationRun::get_bands(const TrialConfig& trial_config) const {
  std::vector<Band> selected_bands;
  selected_bands.reserve(band_indices.size());
  for (const auto band_index : band_indices) selected_bands.push_back(trial_config.bands[band_index].second);
  return selected_bands;
}

FoldDocuments ValidationRun::make_documents(const TrialConfig& trial_config) const {
  return {trial_config.data->dataset, trial_config.data->get_fold_design(protocol, repeat_index).design,
          TypedDocument(NetworkConfig{seed, get_bands(trial_config), trial_config.encoder, trial_config.cube}),
          trial_config.data->neuron_layout};
}

BaselineConfig ValidationRun::make_baseline_config(const TrialConfig& trial_config,
                                                   std::vector<BaselineMethod> models) const {
  return {seed, get_bands(trial_config), trial_config.encoder.scope == EncoderScope::subject, std::move(models)};
}

FoldWork ValidationRun::make_fold_work(const TrialConfig& trial_config) const {
  return {.band_count = static_cast<double>(band_indices.size()),
          .fold_count = static_cast<double>(trial_config.data->get_fold_design(protocol, repeat_index).fold_count),
          .stores_predictions = protocol == Protocol::paper};
}

NestedSearch::NestedSearch(TrialConfigCache& trial_configs, ValidationRun validation_run)
    : trial_configs_(trial_configs),
      validation_run_(std::move(validation_run)),
      fold_count_(trial_configs.get_base_config()
                      .data->get_fold_design(validation_run_.protocol, validation_run_.repeat_index)
                      .fold_count) {
  const auto& analysis = trial_configs.get_context().analysis;
  const auto& stages = trial_configs.get_search_stages();
  has_single_point_ = stages.back().space->count_combinations() == 1;
  auto parameters = analysis.sections.search;
  // All searches start from the same points, so that they share their models.
  const auto random = validation_run_.make_search_random();
  if (validation_run_.protocol == Protocol::paper) {
    parameters.halving_factor.reset();  // The first few samples may all be of one class.
    outer_searches_.push_back({HyperparameterSearch(parameters, stages, fold_count_, random), fold_count_});
  } else if (!has_single_point_) {
    while (outer_searches_.size() < fold_count_) {
      const auto inner_fold_count = is_forecast() ? outer_searches_.size() + 1 : fold_count_ - 1;
      outer_searches_.push_back({HyperparameterSearch(parameters, stages, inner_fold_count, random), inner_fold_count});
    }
  }
  constexpr std::size_t adaptive_group_count = 3;
  const bool is_adaptive = !outer_searches_.empty() && outer_searches_.front().search.is_adaptive();
  groups_.resize(std::min(outer_searches_.size(), is_adaptive ? adaptive_group_count : 1));
  for (std::uint32_t i = 0; i < outer_searches_.size(); ++i) groups_[i % groups_.size()].search_indices.push_back(i);
}

std::uint32_t NestedSearch::get_network_index(const TrialConfig& trial_config) {
  if (const auto match = network_index_by_config_.find(&trial_config); match != network_index_by_config_.end())
    return match->second;
  auto documents = validation_run_.make_documents(trial_config);
  const auto [match, is_new] = network_index_by_content_.try_emplace(
      {documents.network_config->key, trial_config.data.get(), trial_config.selected_channel_count, trial_config.swarm},
      network_documents_.size());
  if (is_new) network_documents_.push_back(std::move(documents));
  return network_index_by_config_[&trial_config] = match->second;
}

bool NestedSearch::collect_score_requests(SearchGroup& group) {
  bool has_requests = false;
  const bool is_nested = validation_run_.protocol == Protocol::nested;
  for (const auto outer_fold : group.search_indices) {
    auto& outer_search = outer_searches_[outer_fold];
    const auto requests = outer_search.search.ask();
    has_requests = has_requests || !requests.empty();
    outer_search.trial_progress.resize(outer_search.search.get_trials().size());
    for (const auto& request : requests) {
      auto& progress = outer_search.trial_progress[request.trial_index];
      progress.request = request;
      progress.pending_fold_count = request.end_fold - request.begin_fold;
      const auto* trial_config = trial_configs_.get_config(outer_search.search.get_trials()[request.trial_index].point);
      if (trial_config == nullptr) {
        progress.is_usable = false;
        report_score(outer_search, progress);
        continue;
      }
      const auto network_index = get_network_index(*trial_config);
      for (auto inner_fold = static_cast<std::uint32_t>(request.begin_fold); inner_fold < request.end_fold;
           ++inner_fold) {
        auto fold_index = is_nested && inner_fold >= outer_fold ? inner_fold + 1 : inner_fold;
        // A forecast starts with its latest inner fold, which has the most training data.
        if (is_forecast()) fold_index = outer_fold - inner_fold;
        const auto other_fold = is_nested && !is_forecast() ? outer_fold : fold_index;
        group.score_requests.push_back(
            {.network_index = network_index,
             .test_folds = {std::min(fold_index, other_fold), std::max(fold_index, other_fold)},
             .search_index = outer_fold,
             .trial_index = static_cast<std::uint32_t>(request.trial_index),
             .fold_index = fold_index,
             .trial_config = trial_config});
      }
    }
  }
  return has_requests;
}

bool NestedSearch::start_next_stage(const SearchGroup& group) {
  bool has_stage = false;
  for (const auto i : group.search_indices) has_stage = outer_searches_[i].search.start_next_stage();
  return has_stage;
}

Hash NestedSearch::add_fold_job(Plan& plan, std::span<ScoreRequest> score_requests, std::size_t job_index) {
  std::ranges::sort(score_requests, {}, [](const ScoreRequest& score_request) {
    return std::tie(score_request.trial_config->readout_key, score_request.search_index, score_request.trial_index);
  });
  const auto& first_request = score_requests.front();
  auto fold = first_request.trial_config->make_fold({first_request.test_folds[0]});
  fold.stores_predictions = validation_run_.protocol == Protocol::paper;
  fold.is_inner = is_forecast();
  if (first_request.test_folds[1] != first_request.test_folds[0])
    fold.test_folds.push_back(first_request.test_folds[1]);
  std::vector<Hash> readout_keys;
  std::vector<ReadoutParameters> readouts;
  for (auto& score_request : score_requests) {
    if (readout_keys.empty() || readout_keys.back() != score_request.trial_config->readout_key) {
      readout_keys.push_back(score_request.trial_config->readout_key);
      readouts.push_back(score_request.trial_config->readout);
    }
    score_request.job_index = static_cast<std::uint32_t>(job_index);
    score_request.score_index =
        static_cast<std::uint32_t>((readout_keys.size() - 1) * fold.test_folds.size() +
                                   (score_request.fold_index == first_request.test_folds[0] ? 0 : 1));
  }
  auto work = validation_run_.make_fold_work(*first_request.trial_config);
  work.test_fold_count = static_cast<double>(fold.test_folds.size());
  const double cost_s = PredictionCosts(*first_request.trial_config, work).estimate_cube_job(readouts).seconds;
  auto documents = network_documents_[first_request.network_index];
  auto& readout_list = readout_lists_[readout_keys];
  if (!readout_list) readout_list = TypedDocument(std::move(readouts));
  documents.readouts = readout_list;

  const auto label = fold.test_folds.size() == 1
                         ? fmt::format("{}, {}fold {}", validation_run_.label, fold.is_inner ? "inner " : "",
                                       first_request.test_folds[0] + 1)
                         : fmt::format("{}, folds {} and {}", validation_run_.label, first_request.test_folds[0] + 1,
                                       first_request.test_folds[1] + 1);
  const auto key = add_job(plan, make_fold_job(std::move(documents), fold), label, cost_s,
                           first_request.trial_config->data->dataset);
  if (validation_run_.protocol == Protocol::paper) {
    for (const auto& score_request : score_requests)
      evaluations_[{outer_searches_.front().search.get_trials()[score_request.trial_index].point,
                    score_request.fold_index}] = {key, score_request.score_index};
  }
  return key;
}

std::vector<Hash> NestedSearch::ask(Plan& plan, std::size_t group_index) {
  auto& group = groups_[group_index];
  auto& score_requests = group.score_requests;
  // A round can consist of invalid points only. The searches start a stage together, so that the jobs of a stage do
  // not depend on whether another follows.
  while (collect_score_requests(group) ? score_requests.empty() : start_next_stage(group)) continue;
  const auto get_job_identity = [](const ScoreRequest& score_request) {
    return std::tie(score_request.network_index, score_request.test_folds);
  };
  std::ranges::sort(score_requests, {}, get_job_identity);
  std::vector<Hash> keys;
  for (auto begin = score_requests.begin(); begin != score_requests.end();) {
    const auto end = std::find_if(begin, score_requests.end(), [&](const ScoreRequest& score_request) {
      return get_job_identity(score_request) != get_job_identity(*begin);
    });
    keys.push_back(add_fold_job(plan, {begin, end}, keys.size()));
    begin = end;
  }
  if (keys.empty()) return keys;
  round_job_count_ = static_cast<double>(keys.size() * groups_.size());
  jobs_per_score_ = static_cast<double>(keys.size()) / static_cast<double>(score_requests.size());
  return keys;
}

void NestedSearch::tell(std::size_t group_index, std::span<const std::string> values) {
  auto& [search_indices, score_requests, completed_request_count] = groups_[group_index];
  for (const auto& text : values) {
    const auto value = parse_json<FoldValue>(text);
    const auto job_index = score_requests.at(completed_request_count).job_index;
    for (; completed_request_count < score_requests.size() &&
           score_requests[completed_request_count].job_index == job_index;
         ++completed_request_count) {
      const auto& score_request = score_requests[completed_request_count];
      auto& outer_search = outer_searches_[score_request.search_index];
      auto& progress = outer_search.trial_progress[score_request.trial_index];
      progress.scores += value.scores.at(score_request.score_index);
      progress.is_usable = progress.is_usable && value.degeneracy_reason.empty();
      if (--progress.pending_fold_count == 0) report_score(outer_search, progress);
    }
  }
  if (completed_request_count < score_requests.size()) return;
  score_requests = std::vector<ScoreRequest>();
  completed_request_count = 0;
}

void NestedSearch::report_score(OuterFoldSearch& outer_search, const TrialProgress& progress) {
  std::optional<double> score;
  // A score is undefined if every sample of the folds evaluated so far was rejected.
  if (progress.is_usable) score = std::fmax(progress.scores.compute_score(), std::numeric_limits<double>::lowest());
  outer_search.search.tell(progress.request, score);

  const auto point = outer_search.search.get_trials()[progress.request.trial_index].point;
  auto& summary = point_summaries_[point];
  summary.first_trial_index = std::min(summary.first_trial_index, progress.request.trial_index);
  if (score && progress.request.begin_fold == 0) {
    summary.first_score_sum += *score;
    ++summary.first_score_count;
  }
  if (summary.completed_search_count > 0) ranking_.erase({-summary.compute_mean_score(), point});
  summary.is_degenerate = summary.is_degenerate || !score;
  if (score && progress.request.end_fold == outer_search.inner_fold_count) {
    summary.score_sum += *score;
    ++summary.completed_search_count;
  }
  if (summary.completed_search_count > 0 && !summary.is_degenerate)
    ranking_.emplace(-summary.compute_mean_score(), point);
}

double NestedSearch::estimate_remaining_job_count() const {
  double score_count = 0;
  for (const auto& outer_search : outer_searches_) score_count += outer_search.search.estimate_remaining_scores();
  return score_count * jobs_per_score_;
}

std::optional<SweepPoint> NestedSearch::get_selected_point(std::size_t fold_index) const {
  if (has_single_point_) return 0;
  return outer_searches_[validation_run_.protocol == Protocol::paper ? 0 : fold_index].search.find_best_point();
}

std::optional<SweepPoint> NestedSearch::get_modal_point() const {
  if (is_forecast()) return get_selected_point(fold_count_ - 1);
  std::map<SweepPoint, std::pair<std::size_t, double>> counts_and_scores;
  for (std::size_t fold_index = 0; fold_index < fold_count_; ++fold_index) {
    if (const auto point = get_selected_point(fold_index)) ++counts_and_scores[*point].first;
  }
  if (counts_and_scores.empty()) return std::nullopt;
  for (const auto& [point, summary] : point_summaries_) {
    if (counts_and_scores.contains(point)) counts_and_scores[point].second = summary.compute_mean_score();
  }
  return std::ranges::max_element(counts_and_scores, {}, [](const auto& entry) { return entry.second; })->first;
}

double NestedSearch::estimate_fold_seconds(const TrialConfig& trial_config) const {
  const PredictionCosts costs(trial_config, validation_run_.make_fold_work(trial_config));
  // The value enters a job key, so it is rounded.
  return std::stod(fmt::format("{:.3g}", costs.estimate_cube_job({&trial_config.readout, 1}).seconds));
}

std::vector<ValidationRecord::Trial> NestedSearch::list_trials() const {
  if (has_single_point_) return {};
  std::vector<ValidationRecord::Trial> trials;
  for (const auto& [point, summary] : point_summaries_) {
    auto status = trial_configs_.get_validation_error(point);
    if (status.empty()) {
      status = summary.is_degenerate ? "degenerate" : summary.completed_search_count > 0 ? "scored" : "dropped";
    } else {
      status.insert(0, "invalid: ");
    }
    const auto* trial_config = trial_configs_.get_config(point);
    // A regression score is the negated error.
    trials.push_back(
        {.point = point,
         .score = std::abs(summary.compute_mean_score()),
         .status = status,
         .number = summary.first_trial_index + 1,
         .first_score = summary.is_degenerate ? undefined_value : summary.first_score_sum / summary.first_score_count,
         .estimated_s = trial_config == nullptr ? undefined_value : estimate_fold_seconds(*trial_config),
         .unused_axes = list_unused_axes(point)});
  }
  return trials;
}

std::string NestedSearch::format_status_message(bool is_final) const {
  if (has_single_point_ || ranking_.empty()) return "";
  const auto& analysis = trial_configs_.get_context().analysis;
  const bool is_regression = !analysis.type->has_classes;
  const auto [score, point] = *ranking_.begin();
  return fmt::format("{}: best of {} {} is {} (inner {} {:.3g})", validation_run_.label, ranking_.size(),
                     is_final ? "settings" : "so far", format_point(analysis.sweep, point, list_unused_axes(point)),
                     is_regression ? "RMSE" : "balanced accuracy", std::abs(score));
}

}  // namespace spikestudy
