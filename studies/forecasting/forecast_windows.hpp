#pragma once

// The windows and targets of a forecast, which is a regression with `horizon_s`.

#include "data/sample_plan.hpp"

namespace spikestudy {

/// Sets the horizon and the default baseline period of the complete `plan`, and removes the windows whose target lies
/// outside their continuous block. Throws InputError if a recording then has no window.
void select_forecast_windows(const AnalysisContext& context, const DataParameters& data, SamplePlan& plan);

/// Appends the window that ends at the last usable time point of each recording, unless `plan` has it.
void append_final_windows(SamplePlan& plan);

/// The target variable at a window's last time point, and one horizon later.
struct TargetValues {
  double last_value = 0;
  std::optional<double> future_value;  ///< Unset if it lies outside the window's continuous block.
};

/// Returns the values for each sample of `plan`. Throws InputError if the target is not one of its channels, or if a
/// recording would be resampled.
std::vector<TargetValues> read_target_values(const AnalysisContext& context, const DataParameters& data,
                                             const SamplePlan& plan);

}  // namespace spikestudy
