#pragma once

// The skill of forecasts relative to persistence, with tests that allow for serial dependence.

#include <string>

#include "spikestudy/validation/group_ids.hpp"
#include "spikestudy/validation/paired_comparison.hpp"

namespace spikestudy {

/// The groups of forecasts that a test treats as independent.
struct ForecastUnits {
  GroupIds ids;  ///< One per forecast.
  bool are_subjects = false;
  std::string withheld_reason;  ///< Why there are too few units for a test. Empty if there are enough.
};

/// Returns up to ten blocks of time that all subjects share, as simultaneous series may be correlated. Each block lasts
/// at least `window_length` plus five times `horizon`, which are in time points like `origins`. With fewer than five
/// blocks, returns the subjects if there are at least five and `has_dates` is false. `origins` must not be empty.
ForecastUnits choose_forecast_units(std::span<const std::size_t> origins, std::span<const std::size_t> subject_ids,
                                    std::size_t window_length, std::size_t horizon, bool has_dates = false);

/// The squared errors of three forecasts of the same targets.
struct ForecastErrors {
  std::span<const double> model;
  std::span<const double> control;
  std::span<const double> persistence;
};

/// Tests the skill of the model minus that of the control by a jackknife t test over `units`. Skill is 1 minus the mean
/// squared error divided by that of persistence. The test is undefined if `units` has a `withheld_reason`, or if
/// persistence has errors in fewer than two units.
PairedComparison compare_forecast_skill(const ForecastErrors& errors, const ForecastUnits& units);

}  // namespace spikestudy
