#pragma once

#include <string>
#include <vector>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/table.hpp"
#include "spikestudy/statistics/estimates.hpp"
#include "spikestudy/statistics/long_table.hpp"

namespace spikestudy {

/// The names of the within-subject and between-subject factors.
struct AnovaDesign {
  std::vector<std::string> within_factors;
  std::vector<std::string> between_factors;

  bool has_factors() const { return !within_factors.empty() || !between_factors.empty(); }
};

/// An F test with both degrees of freedom multiplied by `epsilon`.
struct CorrectedTest {
  double epsilon = undefined_value;
  double df1 = undefined_value;
  double df2 = undefined_value;
  double p = undefined_value;
};

/// Defined for effects with two or more within-subject contrasts. Mauchly's test and the Huynh-Feldt correction also
/// need an error matrix of full rank.
struct Sphericity {
  double mauchly_w = undefined_value;
  double mauchly_chi2 = undefined_value;
  double mauchly_df = undefined_value;
  double mauchly_p = undefined_value;  ///< With the second-order term, as in R.
  double mauchly_p_first_order = undefined_value;
  CorrectedTest greenhouse_geisser;
  CorrectedTest huynh_feldt;
  double hf_epsilon_raw = undefined_value;  ///< The Huynh-Feldt epsilon before it is capped at 1.
};

struct AnovaEffect {
  std::string name;  ///< Between factors or a covariate, then within factors: "group:condition:site".
  double ss = 0;
  double ss_error = 0;
  std::size_t df1 = 0;
  std::size_t df2 = 0;
  double f = undefined_value;  ///< NaN, as are the statistics derived from it, if the error variance is zero.
  double p = undefined_value;
  double partial_eta2 = undefined_value;
  double generalised_eta2 = undefined_value;
  std::size_t within_contrast_count = 1;
  Sphericity sphericity;
};

struct AnovaResult {
  std::vector<AnovaEffect> effects;
  std::size_t subject_count = 0;
  /// Messages for the user about excluded or averaged data and undefined statistics.
  std::vector<std::string> notes;
};

/// Returns every error for which compute_mixed_anova() would reject `table`, without locations. Values are only checked
/// for being missing, so a table of zeros can validate a design before anything is measured.
std::vector<Diagnostic> validate_anova_design(const LongTable& table, const AnovaDesign& design,
                                              const TableCleaningOptions& cleaning_options = {});

/// Computes a mixed repeated-measures ANOVA with type III sums of squares. The covariates of `table` are centred, and
/// each interacts with the within factors only. Throws an InputError with the diagnostics of validate_anova_design(),
/// if there are any.
AnovaResult compute_mixed_anova(const LongTable& table, const AnovaDesign& design,
                                const TableCleaningOptions& cleaning_options = {});

struct SimpleEffects {
  std::vector<std::string> levels;  ///< One level for each of `at_factors`.
  AnovaResult anova;
};

/// Computes the ANOVA of the remaining factors of `design` at each combination of the levels of `at_factors`, with
/// separate error terms for each. `at_factors` need not be in `design`. Throws InputError if any of these ANOVAs has an
/// invalid design.
std::vector<SimpleEffects> compute_simple_effects(const LongTable& table, const AnovaDesign& design,
                                                  const std::vector<std::string>& at_factors,
                                                  const TableCleaningOptions& cleaning_options = {});

/// An estimated marginal mean: the model's prediction at the mean of the covariates.
struct AdjustedMean {
  std::vector<std::string> levels;
  std::size_t subject_count = 0;
  double mean = undefined_value;
  double se = undefined_value;
  ConfidenceInterval ci95;
};

/// Returns the mean at each combination of the levels of `factors`, which must be in `design`, with equal weights for
/// the levels of the other factors. Each combination of within-subject levels has its own slopes and error term. Throws
/// InputError if the table has missing or duplicate values, or the slopes cannot be estimated.
std::vector<AdjustedMean> compute_adjusted_means(const LongTable& table, const AnovaDesign& design,
                                                 const std::vector<std::string>& factors,
                                                 const TableCleaningOptions& cleaning_options = {});

/// Returns the table "adjusted_means", with one column per factor, followed by n, adjusted_mean, adjusted_se,
/// adjusted_ci95_low and adjusted_ci95_high.
Table make_adjusted_means_table(const std::vector<std::string>& factors, const std::vector<AdjustedMean>& means);

/// Returns the table "anova", with one row per effect and the columns effect, ss, ss_error, df1, df2, F, p,
/// partial_eta2, generalised_eta2, within_contrasts, mauchly_*, gg_* and hf_*.
Table make_anova_table(const AnovaResult& anova);

/// Returns the table "simple_effects", with the columns at (the factors, as "time:site") and at_level ("T1:frontal"),
/// followed by those of make_anova_table().
Table make_simple_effects_table(const std::vector<std::string>& at_factors, const std::vector<SimpleEffects>& results);

}  // namespace spikestudy
