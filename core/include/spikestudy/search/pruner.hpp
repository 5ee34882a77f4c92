#pragma once

#include "spikestudy/search/trial_history.hpp"

namespace spikestudy {

/// A request to also score the trial `trial_index` on the folds [`begin_fold`, `end_fold`).
struct FoldRequest {
  std::size_t trial_index;
  std::size_t begin_fold;
  std::size_t end_fold;
};

/// Successive halving: new trials get a few folds, and after each round only the best 1 / `factor` of them get more.
class Pruner {
 public:
  /// Without a `factor`, every trial gets all `fold_count` folds at once.
  Pruner(std::optional<std::size_t> factor, std::size_t fold_count) : factor_(factor), fold_count_(fold_count) {}

  /// Returns the number of folds with which each of `batch_size` new trials starts.
  std::size_t get_initial_fold_count(std::size_t batch_size) const;
  /// Returns the next round's requests for the best unfinished trials of `active_trials`. If none is unfinished and
  /// `history` has no best point, it promotes pruned trials instead.
  std::vector<FoldRequest> promote_trials(const TrialHistory& history, std::vector<std::size_t> active_trials) const;
  /// Estimates how many (trial, fold) scores later rounds will request.
  double estimate_remaining_scores(std::size_t untried_count, std::size_t active_count, std::size_t batch_size) const;

 private:
  std::optional<std::size_t> factor_;
  std::size_t fold_count_;
};

}  // namespace spikestudy
