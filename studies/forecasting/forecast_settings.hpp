#pragma once

// The defaults and restrictions of a forecast, which is a regression with `horizon_s`.

#include "data/data_subsets.hpp"

namespace spikestudy {

/// Sets the defaults of a forecast. Call it before apply_model_defaults().
void apply_forecast_defaults(AnalysisContext& context, const DataSubset& subset);

/// Throws an InputError with every key of `sections` that would let later values into a window or a model.
void check_forecast_settings(const AnalysisContext& context, const Sections& sections);

}  // namespace spikestudy
