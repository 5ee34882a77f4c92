#pragma once

// Runs the statistical tests of a connectivity analysis on one quantity of its models.

#include <functional>

#include "runtime/table_writer.hpp"
#include "spikestudy/workers/weight_analysis_config.hpp"

namespace spikestudy {

/// A quantity to test.
struct SiteValues {
  /// The subject index and cell index of each model that is included.
  std::vector<std::pair<std::size_t, std::size_t>> model_indices;
  std::function<double(std::size_t subject_index, std::size_t cell_index, const SiteChannels& site)> get_value;
  /// If false, the quantity describes a whole model, and only the ANOVA of the cohort's factors is run.
  bool is_per_site = true;
};

struct SiteTestResults {
  /// One for the ANOVA, and one for each family of simple effects, pairwise tests and correlations. The rows depend
  /// only on which models are included, so the tables of two quantities of the same models match row by row.
  /// `p_holm` and `p_bh` of the correlations are left empty.
  std::vector<Table> tables;
  std::vector<std::string> anova_notes;
};

/// Throws InputError if the included models do not fit the design of a test.
SiteTestResults run_site_tests(const Cohort& cohort, const WeightAnalysisConfig& config, const SiteValues& values);

/// Returns the columns `hemisphere` and `site`, or the column `region`.
Record make_site_record(const WeightAnalysisConfig& config, const SiteChannels& site);

/// Returns the table `site_means` or `region_means`.
Table compute_site_means(const Cohort& cohort, const WeightAnalysisConfig& config, const SiteValues& values);

}  // namespace spikestudy
