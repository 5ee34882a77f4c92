#pragma once

#include "data/sample_plan.hpp"
#include "spikestudy/validation/folds.hpp"

namespace spikestudy {

/// Builds the forward-chaining design of a forecast. Its targets are the changes from each window's last value.
class ForecastDesignBuilder {
 public:
  /// `prefix` names the data subset in messages. Throws InputError if `target` or `split_by` is invalid.
  ForecastDesignBuilder(const AnalysisContext& context, std::string prefix);

  /// Applies select_forecast_windows() to the complete `plan`, adds its notes and decisions, and returns its design.
  /// The first call determines the test periods, so that all points of a sweep have the same. Throws InputError if a
  /// fold has too few windows.
  CrossValidationDesign make_design(const DataParameters& data, SamplePlan& plan);

 private:
  void check_folds(const ForecastTimeline& timeline) const;

  const AnalysisContext& context_;
  std::string prefix_;
  std::vector<std::size_t> period_starts_;
};

}  // namespace spikestudy
