#pragma once

#include "inference_samples.hpp"

namespace spikestudy {

/// Returns a row for each window, in the unit of the target variable. `predictions` are changes from the last value.
Table make_forecast_table(const InferencePlan& inference_plan,
                          std::span<const std::optional<SamplePrediction>> predictions,
                          const ValidationResults& validation);

/// Returns a sentence on the skill of the forecast on the study's held-out data.
std::string describe_validated_skill(const ValidationResults& validation);

}  // namespace spikestudy
