#pragma once

#include "class_votes.hpp"
#include "runtime/table_writer.hpp"
#include "spikestudy/statistics/regression.hpp"
#include "spikestudy/validation/max_statistic.hpp"
#include "spikestudy/validation/paired_comparison.hpp"
#include "spikestudy/workers/prediction_jobs.hpp"

namespace spikestudy {

/// One method's predictions over all folds of a validation.
struct MethodScores {
  std::vector<WeightedPrediction> observations;      ///< See ScoredObservations.
  std::vector<ClassifiedSample> classified_samples;  ///< Empty for regression.
  /// One per subject if there are several, each has one class, and whole subjects were held out. Otherwise empty.
  std::vector<GroupVote> subject_votes;
  std::size_t sample_count = 0;
  std::string observation_unit;  ///< Regression only: the unit that one observation represents.
  PermutationScores permutation_scores;
  /// The p value of the max-statistic test, if the analysis has one; NaN if no candidate applies to this method. The
  /// larger of this and the ordinary permutation p value is reported.
  std::optional<double> exact_p;
  bool is_degenerate = false;
  std::string withheld_reason;  ///< Why the test against chance is withheld. Empty if it is not.

  /// Adds rows that begin with `key_columns` to the tables `scores`, `class_scores` and `confusion` or, if
  /// `class_names` is empty, to `regression_scores`. Returns the balanced accuracy or the root mean squared error.
  double write_tables(TableWriter& tables, const Record& key_columns, std::span<const std::string> class_names) const;
};

/// Adds a row to the table `method_comparisons` for each of `comparisons`, which compare the first of `score_by_method`
/// with each of the others. `measure` names the score.
void write_comparison_rows(TableWriter& tables, const Record& key_columns, const std::string& measure,
                           const OrderedMap<double>& score_by_method, std::span<const PairedComparison> comparisons,
                           const std::string& unit_name);

/// Adds rows that begin with `key_columns` to the table `method_comparisons`: the paired test of the first of
/// `scores_by_method` against each of the others. `unit_name` names the units of their observations.
void write_method_comparisons(TableWriter& tables, const Record& key_columns,
                              const OrderedMap<MethodScores>& scores_by_method, std::size_t class_count,
                              const std::string& unit_name);

}  // namespace spikestudy
