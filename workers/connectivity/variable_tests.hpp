#pragma once

// Permutation tests of many variables per model, such as channels or pairs of channels. They exclude degenerate models
// and withhold confounded effects.

#include "runtime/table_writer.hpp"
#include "spikestudy/statistics/max_f_test.hpp"
#include "spikestudy/workers/weight_analysis_config.hpp"

namespace spikestudy {

constexpr double family_wise_alpha = 0.05;
inline const std::string undefined_test_reason = "a value is undefined, or the error variance is zero";

/// One measure of a subject who has a model in every cell.
struct SubjectVariables {
  std::size_t subject_index = 0;
  std::vector<std::vector<double>> values;  ///< Indexed by cell and variable.
  bool is_degenerate = false;               ///< Whether the values come from a degenerate model.
};

struct VariableTestResults {
  struct Effect {
    MaxFEffect statistics;  ///< Has no tests if the effect is withheld.
    std::string withheld_reason;
  };

  std::vector<Effect> effects;
  std::size_t subject_count = 0;
  std::size_t arrangement_count = 0;
  std::string withheld_reason;                ///< Not empty if no effect could be tested.
  std::vector<std::string> nuisance_reasons;  ///< One for each nuisance variable that withholds an effect.
};

/// Tests the effects of the factors of `cohort` that have several levels. `model_table_name` is the table to which a
/// reason refers for the models' health.
VariableTestResults run_variable_tests(const Cohort& cohort, const WeightAnalysisConfig& config,
                                       std::vector<SubjectVariables> subjects, const MaxFOptions& options,
                                       std::string_view model_table_name, const Random& random);

/// Returns the columns `contrast`, `n`, `df1`, `df2` and `permutations`.
Record make_effect_record(const MaxFEffect& effect, std::size_t subject_count);
/// Returns the columns `estimate`, `F`, `p` and `p_max`.
Record make_test_record(const VariableTest& test);
/// Returns `withheld_reason` or, if that is empty and `test` is undefined, `undefined_test_reason`.
Cell make_withheld_cell(const VariableTest& test, const std::string& withheld_reason);

}  // namespace spikestudy
