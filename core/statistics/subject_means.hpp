#pragma once

#include <span>
#include <string>
#include <vector>

#include "spikestudy/statistics/anova.hpp"

namespace spikestudy {

struct SubjectMeans {
  /// Has the between factors followed by the within factors, and one row per subject and within-subject cell. Rows are
  /// sorted by group, then by subject, then by cell.
  LongTable table;
  std::size_t subject_count = 0;
  std::vector<std::string> notes;

  const Observation& get_first_row(std::size_t subject_index) const {
    return table.rows[subject_index * (table.rows.size() / subject_count)];
  }
};

enum class AnalysisPurpose { descriptive, hypothesis_test };

/// Returns each subject's mean in each within-subject cell. Throws an InputError with all errors in the subjects and
/// cells. If `purpose` is `hypothesis_test`, it also reports why the effects of `design` cannot be tested.
SubjectMeans compute_subject_means(const LongTable& table, const AnovaDesign& design,
                                   const TableCleaningOptions& cleaning_options, AnalysisPurpose purpose);

/// Returns `design` extended by those of `factors` that it does not contain. Each is added as a within factor if it
/// varies within subjects in `table`, and otherwise as a between factor.
AnovaDesign add_factors_to_design(AnovaDesign design, const LongTable& table, std::span<const std::string> factors);

std::vector<double> extract_values(const LongTable& table);

}  // namespace spikestudy
