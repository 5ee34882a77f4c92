#include <array>

#include "planning.hpp"

namespace spikestudy {

const AnalysisType connectivity_analysis{
    .info = {"connectivity", "Connectivity",
             "a model per subject and cell, and statistical tests of the models' weights"},
    .get_fields = [](AnalysisSettings& analysis) { return analysis.connectivity.fields(); },
    .plan_subset = plan_connectivity};

const AnalysisType classification_analysis{
    .info = {"classification", "Classification", "cross-validated prediction of a class"},
    .get_fields = [](AnalysisSettings& analysis) { return analysis.list_prediction_fields(); },
    .plan_subset = plan_prediction,
    .is_prediction = true,
    .has_classes = true};

const AnalysisType regression_analysis{
    .info = {"regression", "Regression", "cross-validated prediction of a number"},
    .get_fields = [](AnalysisSettings& analysis) { return analysis.list_regression_fields(); },
    .plan_subset = plan_prediction,
    .is_prediction = true};

std::span<const AnalysisType* const> AnalysisType::get_registry() {
  static constexpr std::array registry{&connectivity_analysis, &classification_analysis, &regression_analysis};
  return registry;
}

}  // namespace spikestudy
