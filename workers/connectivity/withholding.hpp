#pragma once

// Functions that withhold rows of the tables `anova`, `simple_effects`, `pairwise` and `correlations`. A withheld row
// retains the columns that identify its test. Its statistics are cleared, and its last column, `withheld`, gives the
// reason.

#include <string>

#include "spikestudy/common/table.hpp"

namespace spikestudy {

/// Returns whether the subjects that remain without `excluded_count` of `subject_count` still represent the cohort,
/// which requires that at most a quarter are excluded.
inline bool can_exclude_subjects(std::size_t excluded_count, std::size_t subject_count) {
  return 4 * excluded_count <= subject_count;
}

/// Returns the reason for withholding tests because of degenerate models, whose health is in `model_table_name`.
std::string describe_degenerate_subjects(std::size_t degenerate_count, std::size_t subject_count,
                                         std::string_view model_table_name);

/// Appends the empty column `withheld`, which the other functions need.
void add_withheld_column(Table& tests);

void withhold_all_tests(Table& tests, const std::string& reason);

/// `nuisance_tests` holds the same tests as `tests`, row by row, applied to a nuisance variable. Withholds each test
/// that is significant for the nuisance variable at level `alpha`, and every interaction that contains such an effect.
/// Returns whether any test was withheld.
bool withhold_confounded_tests(Table& tests, const Table& nuisance_tests, double alpha, const std::string& reason);

/// Recomputes `p_holm` and `p_bh`, if the table has them, over the rows that have a `p`.
void adjust_p_values(Table& tests);

}  // namespace spikestudy
