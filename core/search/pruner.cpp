#include "spikestudy/search/pruner.hpp"

#include <algorithm>
#include <cmath>

namespace spikestudy {

std::size_t Pruner::get_initial_fold_count(std::size_t batch_size) const {
  std::size_t count = fold_count_;
  for (; factor_ && batch_size >= *factor_ && count > 1; batch_size /= *factor_)
    count = (count + *factor_ - 1) / *factor_;
  return count;
}

std::vector<FoldRequest> Pruner::promote_trials(const TrialHistory& history,
                                                std::vector<std::size_t> active_trials) const {
  if (!factor_) return {};
  const auto& trials = history.trials;
  const auto is_unfinished = [&](std::size_t i) {
    return trials[i].score && trials[i].scored_fold_count < fold_count_;
  };
  std::erase_if(active_trials, [&](std::size_t i) { return !is_unfinished(i); });
  if (active_trials.empty() && !history.find_best_point()) {
    // Every promoted trial was degenerate on a later fold, so the pruned trials are resumed.
    for (std::size_t i = 0; i < trials.size(); ++i) {
      if (is_unfinished(i)) active_trials.push_back(i);
    }
  }
  std::ranges::sort(active_trials, [&](std::size_t a, std::size_t b) { return history.is_better(a, b); });
  active_trials.resize((active_trials.size() + *factor_ - 1) / *factor_);
  std::vector<FoldRequest> requests;
  for (const auto i : active_trials) {
    const auto previous_fold_count = trials[i].scored_fold_count;
    requests.push_back(
        {i, previous_fold_count,
         active_trials.size() == 1 ? fold_count_ : std::min(fold_count_, previous_fold_count * *factor_)});
  }
  return requests;
}

double Pruner::estimate_remaining_scores(std::size_t untried_count, std::size_t active_count,
                                         std::size_t batch_size) const {
  const auto new_trial_count = static_cast<double>(untried_count);
  if (!factor_) return new_trial_count * static_cast<double>(fold_count_);
  // Each round requests about as many scores as the first.
  const auto initial_fold_count = static_cast<double>(get_initial_fold_count(batch_size));
  const auto factor = static_cast<double>(*factor_);
  const double later_round_count = std::log(static_cast<double>(fold_count_) / initial_fold_count) / std::log(factor);
  return (new_trial_count +
          (new_trial_count + static_cast<double>(active_count)) * later_round_count * (1 - 1 / factor)) *
         initial_fold_count;
}

}  // namespace spikestudy
