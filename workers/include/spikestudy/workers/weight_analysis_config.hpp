#pragma once

// Configures how the models' weights are aggregated and tested.

#include "spikestudy/statistics/anova.hpp"
#include "spikestudy/workers/cohort.hpp"
#include "spikestudy/workers/dataset.hpp"

namespace spikestudy {

struct PairwiseComparison {
  std::string factor;
  std::vector<std::string> conditioning_factors;

  Fields fields() {
    return {{"factor", factor, "The factor whose levels are compared pairwise."},
            {"at", conditioning_factors, "The comparison is repeated at each level of these factors."}};
  }
  bool operator==(const PairwiseComparison&) const = default;
};

/// The statistical tests to run on the site weights.
struct WeightTests {
  bool runs_anova = true;
  std::vector<std::vector<std::string>> simple_effects;
  std::vector<PairwiseComparison> pairwise;
  bool runs_channel_tests = true;

  Fields fields() {
    return {
        {"anova", runs_anova, "Whether to run the ANOVA, which requires data from every subject in every cell."},
        {"simple_effects", simple_effects,
         R"(Lists of factors. The other factors are tested at each level of a list: `[["time"], ["time", "site"]]`.)"},
        {"pairwise", pairwise, R"(Families of t tests: `[{"factor": "time", "at": ["group", "site"]}]`.)"},
        {.name = "channel_tests",
         .value_ref = runs_channel_tests,
         .help = "Whether to test each effect of the ANOVA at every channel and region, with [permutation "
                 "tests](statistics.md#channel-wise-tests).",
         .omit_if_default = true}};
  }
};

/// The channels of one site in one hemisphere.
struct SiteChannels {
  std::string hemisphere;
  std::string site;
  std::vector<std::size_t> channel_indices;

  Fields fields() { return {{"hemisphere", hemisphere}, {"site", site}, {"channels", channel_indices}}; }
};

/// A variable that affects the weights, cannot be equalized, and is not a factor of interest.
struct NuisanceVariable {
  std::string withheld_reason;  ///< Why a test is withheld, as a sentence fragment.
  double alpha = 0;             ///< A test is withheld if the same test of this variable has a p value below `alpha`.
  std::vector<std::vector<double>> values;  ///< Indexed by subject and cell.

  Fields fields() { return {{"cause", withheld_reason}, {"alpha", alpha}, {"values", values}}; }
};

struct WeightAnalysisConfig {
  std::string band;
  DataKind kind = DataKind::eeg;
  std::vector<std::string> channel_names;
  std::vector<SiteChannels> sites;
  WeightTests tests;
  /// The variables to correlate with the weights, each indexed by subject and cell. A missing value is NaN.
  OrderedMap<std::vector<std::vector<double>>> scores;
  std::vector<NuisanceVariable> nuisances;
  OrderedMap<std::vector<double>> covariates;  ///< Each is indexed by subject.
  /// If not empty, the region weights are analysed: each channel is an atlas region with this number of neurons, and is
  /// also a site.
  std::vector<std::size_t> region_sizes;

  bool is_regional() const { return !region_sizes.empty(); }
  /// Returns the name of the factor whose levels are `sites`.
  std::string get_site_factor() const { return is_regional() ? "region" : "site"; }
  std::vector<Covariate> list_covariates(const Cohort& cohort) const;

  /// Returns the sites that enter the ANOVA: those present in both hemispheres or, if there are none, those of the
  /// first hemisphere. If `sites` is empty, all channels form one site.
  std::vector<SiteChannels> get_tested_sites() const;
  /// Returns a design with the cohort's factors, plus `hemisphere` and get_site_factor() if they vary within
  /// get_tested_sites().
  AnovaDesign make_anova_design(const Cohort& cohort) const;

  Fields fields() {
    return {{"band", band},
            {"kind", kind},
            {"channels", channel_names},
            {"sites", sites},
            {"tests", tests},
            {"scores", scores},
            {"nuisances", nuisances},
            {"covariates", covariates, {}, {}, true},
            {"region_sizes", region_sizes, {}, {}, true}};
  }
};

/// Returns an empty table whose factors are those of `cohort`, followed by `hemisphere` and the site factor.
LongTable make_site_table(const Cohort& cohort, const WeightAnalysisConfig& config);
/// Appends one row to a table from make_site_table().
void add_site_value(LongTable& table, const Cohort& cohort, std::size_t subject_index, std::size_t cell_index,
                    const SiteChannels& site, double value);

}  // namespace spikestudy
