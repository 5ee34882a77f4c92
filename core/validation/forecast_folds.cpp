#include "spikestudy/validation/forecast_folds.hpp"

#include <limits>
#include <map>
#include <numeric>

namespace spikestudy {

std::vector<std::size_t> assign_time_indices(std::span<const double> times, std::span<const std::size_t> subject_ids) {
  std::vector<std::size_t> order(times.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return times[i]; });
  std::vector<std::size_t> indices(times.size());
  std::map<std::size_t, std::size_t> next_index_by_subject;
  std::size_t index = 0;
  for (auto begin = order.begin(); begin != order.end();) {
    const auto end = std::find_if(begin, order.end(), [&](std::size_t i) { return times[i] != times[*begin]; });
    for (const auto i : std::span(begin, end)) index = std::max(index, next_index_by_subject[subject_ids[i]]);
    for (const auto i : std::span(begin, end)) {
      indices[i] = index;
      next_index_by_subject[subject_ids[i]] = index + 1;
    }
    begin = end;
  }
  return indices;
}

std::vector<std::size_t> compute_period_starts(std::vector<std::size_t> origins, std::size_t fold_count) {
  std::ranges::sort(origins);
  std::vector period_starts{origins[origins.size() / (2 * (fold_count + 1))]};
  for (std::size_t part = 1; part <= fold_count; ++part)
    period_starts.push_back(origins[origins.size() * part / (fold_count + 1)]);
  return period_starts;
}

ForecastSplit split_forecast_samples(const ForecastTimeline& timeline, std::span<const std::size_t> sample_indices,
                                     std::size_t fold_index, bool is_inner) {
  const auto& starts = timeline.period_starts;
  const std::size_t period_index = is_inner ? fold_index : fold_index + 1;
  const auto begin = starts.at(period_index);
  const auto end =
      period_index + 1 < starts.size() ? starts[period_index + 1] : std::numeric_limits<std::size_t>::max();
  ForecastSplit split;
  for (const auto sample_index : sample_indices) {
    const auto origin = timeline.origins[sample_index];
    const auto target_time = origin + timeline.horizon;
    if (target_time < begin) split.training_indices.push_back(sample_index);
    if (origin >= begin && (is_inner ? target_time : origin) < end) split.test_indices.push_back(sample_index);
  }
  return split;
}

GroupIds assign_time_blocks(std::span<const std::size_t> times, std::size_t block_count) {
  const auto range = std::ranges::minmax(times);
  return assign_group_ids(
      times.size(), [&](std::size_t i) { return (times[i] - range.min) * block_count / (range.max - range.min + 1); });
}

}  // namespace spikestudy
