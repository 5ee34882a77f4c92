#include "spikestudy/validation/forecast_skill.hpp"

#include <fmt/format.h>

#include <numeric>

#include "spikestudy/validation/forecast_folds.hpp"

namespace spikestudy {

ForecastUnits choose_forecast_units(std::span<const std::size_t> origins, std::span<const std::size_t> subject_ids,
                                    std::size_t window_length, std::size_t horizon, bool has_dates) {
  constexpr std::size_t min_unit_count = 5;
  constexpr std::size_t max_block_count = 10;
  // Errors are correlated over one horizon, so only a small part of such a block is correlated with its neighbours.
  constexpr std::size_t horizons_per_block = 5;
  const auto [first_origin, last_origin] = std::ranges::minmax(origins);
  const auto duration = last_origin - first_origin + 1;
  const auto min_block_length = window_length + horizons_per_block * horizon;
  ForecastUnits units{
      assign_time_blocks(origins, std::clamp<std::size_t>(duration / min_block_length, 1, max_block_count)), false, ""};
  if (count_groups(units.ids) >= min_unit_count) return units;

  auto subjects = assign_group_ids(subject_ids.size(), [&](std::size_t i) { return subject_ids[i]; });
  if (!has_dates && count_groups(subjects) >= min_unit_count) return {std::move(subjects), true, ""};
  units.withheld_reason = fmt::format(
      "the test needs {0} blocks of {1} time points (one window and {2} horizons), or {0} independent subjects whose "
      "recordings have no dates, and the tested forecasts cover {3} such blocks",
      min_unit_count, min_block_length, horizons_per_block,
      std::min(count_groups(units.ids), duration / min_block_length));
  return units;
}

PairedComparison compare_forecast_skill(const ForecastErrors& errors, const ForecastUnits& units) {
  const auto unit_count = count_groups(units.ids);
  std::vector<double> improvements(unit_count);
  std::vector<double> persistence_errors(unit_count);
  for (std::size_t i = 0; i < units.ids.size(); ++i) {
    improvements[units.ids[i]] += errors.control[i] - errors.model[i];
    persistence_errors[units.ids[i]] += errors.persistence[i];
  }
  const double total_improvement = std::accumulate(improvements.begin(), improvements.end(), 0.0);
  const double total_error = std::accumulate(persistence_errors.begin(), persistence_errors.end(), 0.0);
  PairedComparison comparison{total_error > 0 ? total_improvement / total_error : undefined_value, {}, unit_count};
  if (!units.withheld_reason.empty() || std::ssize(persistence_errors) - std::ranges::count(persistence_errors, 0) < 2)
    return comparison;
  std::vector<double> jackknife_estimates(unit_count);
  for (std::size_t unit = 0; unit < unit_count; ++unit)
    jackknife_estimates[unit] = (total_improvement - improvements[unit]) / (total_error - persistence_errors[unit]);
  comparison.test = run_jackknife_t_test(comparison.difference, jackknife_estimates);
  return comparison;
}

}  // namespace spikestudy
