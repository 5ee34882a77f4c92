#pragma once

#include "data/sample_plan.hpp"
#include "spikestudy/validation/exchangeability.hpp"

namespace spikestudy {

/// Returns the subject, recording and trial of each sample of a complete `plan`.
SampleHierarchy make_sample_hierarchy(const SamplePlan& plan);

/// Builds the cross-validation design of an analysis: its targets, and the units that are never split across folds.
/// For a forecast, only the constructor and get_grouping() apply; see ForecastDesignBuilder.
class DesignBuilder {
 public:
  /// Throws InputError if `target` or validation.by is invalid.
  DesignBuilder(const AnalysisContext& context, const DataSubset& subset);

  /// Returns the grouping to pass to plan_samples().
  const SampleGrouping& get_grouping() const { return grouping_; }

  /// Assigns whole units to folds. `sample_plan` must be complete. Throws InputError if the folds would leak, or if a
  /// class would be missing from a training set.
  CrossValidationDesign make_design(const SamplePlan& sample_plan, std::uint64_t seed) const;

  /// Returns `design` with at most four folds, for max-statistic jobs. Their test is exact with any folds, and fewer
  /// folds are faster.
  CrossValidationDesign merge_folds(CrossValidationDesign design, const SamplePlan& sample_plan,
                                    std::uint64_t seed) const;

  /// Returns notes on the limits that `design` puts on the interpretation of the scores.
  std::vector<Note> list_notes(const SamplePlan& sample_plan, const CrossValidationDesign& design) const;

  /// Returns the fold unit, scheme and count, the unit of the confidence intervals, and the permutation unit.
  Decisions list_decisions(const SamplePlan& sample_plan, CrossValidationDesign design) const;

 private:
  bool uses_block_units() const { return grouping_.separating_factors.empty(); }
  std::vector<double> list_targets(const SamplePlan& sample_plan) const;
  std::vector<std::size_t> assign_units(const SamplePlan& sample_plan, const CrossValidationDesign& design) const;
  void check_design(const SamplePlan& sample_plan, const CrossValidationDesign& design) const;

  const AnalysisContext& context_;
  std::string prefix_;
  std::string unit_name_;
  std::optional<std::size_t> regression_column_;
  SampleGrouping grouping_;  ///< Unless the units are blocks, the first of `separating_factors` is the unit's column.
};

}  // namespace spikestudy
