#pragma once

// The time axis that all recordings of a forecast share. docs/forecasting.md has the rules.

#include "data/sample_plan.hpp"

namespace spikestudy {

struct ForecastAxis {
  /// For each source, the index of each of its time points. A later time never has a smaller index.
  std::vector<std::vector<std::size_t>> indices;
  bool has_dates = false;  ///< Whether the recordings are aligned by their dates.
};

/// Throws InputError if only some of the recordings have dates, or if their order depends on how dates are read.
ForecastAxis make_forecast_axis(const AnalysisContext& context, const DataParameters& data, const SamplePlan& plan);

}  // namespace spikestudy
