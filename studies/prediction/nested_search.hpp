#pragma once

#include <cmath>
#include <set>

#include "prediction/prediction_costs.hpp"
#include "trial_config.hpp"

namespace spikestudy {

/// One cross-validation of one band, or of all bands combined.
struct ValidationRun {
  Protocol protocol = Protocol::nested;
  std::size_t repeat_index = 0;
  std::uint64_t seed = 0;
  std::vector<std::size_t> band_indices;  ///< Indices into TrialConfig::bands.
  std::string label;

  std::vector<Band> get_bands(const TrialConfig& trial_config) const;
  /// The result's `readouts` is not set.
  FoldDocuments make_documents(const TrialConfig& trial_config) const;
  BaselineConfig make_baseline_config(const TrialConfig& trial_config, std::vector<BaselineMethod> models) const;
  /// Returns the work of a job that tests one fold, without permutations or controls.
  FoldWork make_fold_work(const TrialConfig& trial_config) const;

  Random make_search_random() const { return Random(seed).fork("search"); }
};

/// Selects a sweep point for each fold of a ValidationRun.
///
/// With the nested protocol, each outer fold has a separate search, which is scored on the other folds. The model that
/// holds out folds i and j is shared by the searches of both. With the paper protocol there is one search, which is
/// scored on the same folds that are reported. In a forecast, each outer fold's search is scored on the inner folds
/// that precede it, whose models are shared by all later searches.
///
/// The searches form groups, each of which advances in rounds. Adaptive searches form several groups, so that workers
/// compute the jobs of one group while another waits for the last jobs of its round.
class NestedSearch {
 public:
  /// Identifies the job and the readout that hold a point's predictions for one fold.
  struct Evaluation {
    Hash job_key{};
    std::size_t readout_index = 0;
  };

  NestedSearch(TrialConfigCache& trial_configs, ValidationRun validation_run);

  const ValidationRun& get_validation_run() const { return validation_run_; }
  std::size_t get_fold_count() const { return fold_count_; }

  std::size_t get_group_count() const { return groups_.size(); }

  /// Adds the jobs of a group's next round to `plan` and returns their keys. Returns an empty list when it has
  /// finished.
  std::vector<Hash> ask(Plan& plan, std::size_t group_index);
  /// Reports the `values` of the jobs of the group's last round, in order. They may be split over several calls.
  void tell(std::size_t group_index, std::span<const std::string> values);
  /// Returns the approximate number of jobs in the rounds after the current one.
  double estimate_remaining_job_count() const;

  /// Returns the approximate number of rounds after the current one.
  double estimate_remaining_round_count() const {
    return std::ceil(estimate_remaining_job_count() / std::max(round_job_count_, 1.0));
  }

  /// Returns std::nullopt if every point was invalid or degenerate. If the sweep has only one point, it is selected
  /// even if it is degenerate.
  std::optional<SweepPoint> get_selected_point(std::size_t fold_index) const;
  /// Returns the point that was selected in the most folds, or std::nullopt if no fold selected one. Ties go to the
  /// best mean score. For a forecast, it returns the last fold's point, which was selected on the most data.
  std::optional<SweepPoint> get_modal_point() const;
  /// Valid only with the paper protocol.
  Evaluation get_evaluation(SweepPoint point, std::size_t fold_index) const {
    return evaluations_.at({point, fold_index});
  }
  /// Returns every evaluated point, in order. Its score is the mean over the searches that scored it on all folds.
  std::vector<ValidationRecord::Trial> list_trials() const;
  /// Returns a status message that describes the best point so far.
  std::string format_status_message(bool is_final) const;

 private:
  struct TrialProgress {
    ScoreAccumulator scores;
    bool is_usable = true;
    HyperparameterSearch::Request request;
    std::size_t pending_fold_count = 0;  ///< The number of requested folds that have no score yet.
  };
  /// The results of one point, aggregated over all searches.
  struct PointSummary {
    double score_sum = 0;
    double completed_search_count = 0;  ///< The number of searches that scored it on all folds.
    bool is_degenerate = false;
    std::size_t first_trial_index = std::numeric_limits<std::size_t>::max();
    double first_score_sum = 0;  ///< Of each search's score on the folds with which it started the trial.
    double first_score_count = 0;

    double compute_mean_score() const { return score_sum / completed_search_count; }
  };
  struct OuterFoldSearch {
    HyperparameterSearch search;
    std::size_t inner_fold_count = 0;
    std::vector<TrialProgress> trial_progress;  ///< Indexed by trial.
  };
  /// Maps a trial and an inner fold to the entry `score_index` of a job's FoldValue::scores.
  struct ScoreRequest {
    std::uint32_t network_index;
    std::array<std::uint32_t, 2> test_folds;  ///< In ascending order. Both are equal if only one fold is held out.
    std::uint32_t search_index;
    std::uint32_t trial_index;
    std::uint32_t fold_index;
    std::uint32_t job_index = 0;
    std::uint32_t score_index = 0;
    const TrialConfig* trial_config;
  };

  struct SearchGroup {
    std::vector<std::uint32_t> search_indices;
    std::vector<ScoreRequest> score_requests;  ///< Of the current round.
    std::size_t completed_request_count = 0;
  };

  /// Returns whether any search of `group` made a request.
  bool collect_score_requests(SearchGroup& group);
  /// Returns false if the searches have no further stage.
  bool start_next_stage(const SearchGroup& group);
  bool is_forecast() const { return trial_configs_.get_context().analysis.horizon_s.has_value(); }
  double estimate_fold_seconds(const TrialConfig& trial_config) const;
  std::vector<std::size_t> list_unused_axes(SweepPoint point) const {
    return trial_configs_.get_search_stages().back().space->list_unused_axes(point);
  }
  void report_score(OuterFoldSearch& outer_search, const TrialProgress& progress);
  std::uint32_t get_network_index(const TrialConfig& trial_config);
  Hash add_fold_job(Plan& plan, std::span<ScoreRequest> score_requests, std::size_t job_index);

  TrialConfigCache& trial_configs_;
  ValidationRun validation_run_;
  std::size_t fold_count_;
  bool has_single_point_;
  std::vector<OuterFoldSearch> outer_searches_;
  std::vector<SearchGroup> groups_;
  double jobs_per_score_ = 0;
  double round_job_count_ = 0;
  std::map<SweepPoint, PointSummary> point_summaries_;
  /// Pairs of negated score and point, so the best point comes first.
  std::set<std::pair<double, SweepPoint>> ranking_;
  std::vector<FoldDocuments> network_documents_;
  std::map<std::tuple<Hash, const PreparedData*, std::optional<std::size_t>, std::optional<SwarmConfig>>, std::uint32_t>
      network_index_by_content_;
  std::unordered_map<const TrialConfig*, std::uint32_t> network_index_by_config_;
  std::map<std::vector<Hash>, TypedDocument<std::vector<ReadoutParameters>>> readout_lists_;
  std::map<std::pair<SweepPoint, std::size_t>, Evaluation> evaluations_;
};

}  // namespace spikestudy
