#pragma once

#include "spikestudy/common/method.hpp"

namespace spikestudy {

struct AnalysisSettings;
struct AnalysisContext;
struct PlanningReport;
struct DataSubset;
struct Plan;

/// Describes one type of analysis.
struct AnalysisType {
  MethodInfo info;
  /// Returns the keys that are specific to this type.
  Fields (*get_fields)(AnalysisSettings& analysis);
  /// Adds the jobs of one subset of the data to `plan`, and any errors and notes to `report`.
  void (*plan_subset)(const AnalysisContext& context, const DataSubset& subset, Plan& plan, PlanningReport& report);
  /// Whether it predicts a target for held-out samples. Only then do the sections `selection`, `readout`, `validation`
  /// and `search` apply.
  bool is_prediction = false;
  bool has_classes = false;  ///< Whether the target of a prediction is categorical.

  static std::span<const AnalysisType* const> get_registry();
};
extern const AnalysisType connectivity_analysis, classification_analysis, regression_analysis;

}  // namespace spikestudy
