#pragma once

// Mixed ANOVAs of many variables, with the family-wise error over the variables controlled by resampling the maximum F
// or the maximum cluster mass. docs/statistics.md describes the resampling schemes and their assumptions.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "spikestudy/random/random.hpp"
#include "spikestudy/statistics/anova.hpp"

namespace spikestudy {

/// The maximum number of arrangements of one resampling scheme, apart from the observed one.
constexpr std::size_t max_arrangement_count = 4999;

/// The name of the effect that compares the mean over all cells and groups with 0.
inline const std::string mean_effect_name = "mean";

/// The test of one variable. `f` and the p values are NaN if the error variance is zero or a value is missing.
struct VariableTest {
  double estimate = undefined_value;  ///< The value of MaxFEffect::contrast. NaN unless MaxFEffect::df1 is 1.
  double f = undefined_value;
  double p = undefined_value;                ///< From the F distribution, without any correction.
  double p_max = undefined_value;            ///< From the distribution of the maximum F over all variables.
  std::optional<std::size_t> cluster_index;  ///< In MaxFEffect::clusters.
};

/// The indices of the neighbours of each variable. It is symmetric.
using Adjacency = std::vector<std::vector<std::size_t>>;

/// A connected set of variables whose uncorrected p is below 0.05, and whose contrasts have the same sign.
struct VariableCluster {
  std::vector<std::size_t> variable_indices;
  double mass = 0;             ///< The sum of |t| if MaxFEffect::df1 is 1, and otherwise of F.
  double p = undefined_value;  ///< From the distribution of the maximum mass.
};

struct MaxFEffect {
  std::string name;
  /// The difference that is estimated if `df1` is 1, as "T2 - T1" or "(B - A) x (T2 - T1)". Otherwise empty, as it is
  /// for the mean.
  std::string contrast;
  std::size_t df1 = 0;
  std::size_t df2 = 0;
  std::size_t arrangement_count = 0;      ///< The number of sign flips. No `p_max` is below 1 / (this + 1).
  std::vector<VariableTest> tests;        ///< One per variable.
  double threshold_f = undefined_value;   ///< The F that a variable must exceed to be in a cluster.
  std::vector<VariableCluster> clusters;  ///< By descending mass.
};

struct MaxFOptions {
  bool tests_mean = false;
  Adjacency adjacency;  ///< Empty if no clusters are to be tested.
};

/// Returns the names of the effects that run_max_f_tests() tests, in its order.
std::vector<std::string> list_effect_names(const AnovaDesign& design, bool tests_mean);

/// Throws the InputError that run_max_f_tests() would throw for `layout`, if any.
void check_max_f_design(const LongTable& layout, const AnovaDesign& design);

/// Tests every effect of `design`, adjusted for the covariates of `layout`. `layout` has exactly the factors of
/// `design`, and its values are ignored. `values` has the variables of each row of `layout`. Throws InputError if
/// the design cannot be tested.
std::vector<MaxFEffect> run_max_f_tests(LongTable layout, std::span<const std::span<const double>> values,
                                        const AnovaDesign& design, const MaxFOptions& options, const Random& random);

}  // namespace spikestudy
