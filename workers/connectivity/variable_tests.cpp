#include "variable_tests.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "withholding.hpp"

namespace spikestudy {
namespace {

/// Returns the cohort without the factors that have only one level, which an analysis without an ANOVA accepts.
Cohort remove_constant_factors(Cohort cohort) {
  const auto remove_factors = [](std::vector<std::string>& factors, auto& rows, const auto& get_levels) {
    for (auto index = std::ssize(factors); index-- > 0;) {
      const auto has_first_level = [&](auto& row) {
        return std::invoke(get_levels, row)[index] == std::invoke(get_levels, rows.front())[index];
      };
      if (!std::ranges::all_of(rows, has_first_level)) continue;
      factors.erase(factors.begin() + index);
      for (auto& row : rows) std::invoke(get_levels, row).erase(std::invoke(get_levels, row).begin() + index);
    }
  };
  remove_factors(cohort.between_factors, cohort.subjects, &Cohort::Subject::levels);
  remove_factors(cohort.within_factors, cohort.cells, std::identity());
  return cohort;
}

class VariableTester {
 public:
  VariableTester(const Cohort& cohort, const WeightAnalysisConfig& config, std::vector<SubjectVariables> subjects)
      : cohort_(remove_constant_factors(cohort)),
        config_(config),
        design_{cohort_.within_factors, cohort_.between_factors},
        subjects_(std::move(subjects)) {}

  VariableTestResults run_tests(const MaxFOptions& options, std::string_view model_table_name, const Random& random) {
    VariableTestResults results{.withheld_reason = find_design_error(subjects_)};
    if (results.withheld_reason.empty()) results.withheld_reason = exclude_degenerate_subjects(model_table_name);
    results.subject_count = subjects_.size();
    if (!results.withheld_reason.empty()) {
      for (const auto& name : list_effect_names(design_, options.tests_mean))
        results.effects.push_back({{.name = name}, results.withheld_reason});
      return results;
    }
    std::vector<std::span<const double>> values;
    for (const auto& subject : subjects_) values.insert(values.end(), subject.values.begin(), subject.values.end());
    auto withheld_reasons = find_confounded_effects(results.nuisance_reasons);
    for (auto& effect : run_max_f_tests(make_layout(subjects_), values, design_, options, random)) {
      results.arrangement_count = effect.arrangement_count;
      const auto& reason = withheld_reasons[effect.name];
      if (!reason.empty()) effect = {effect.name, effect.contrast, effect.df1, effect.df2};
      results.effects.push_back({std::move(effect), reason});
    }
    return results;
  }

 private:
  /// Returns a row for each cell of each of `subjects`, with the value of `nuisance` or 0.
  LongTable make_layout(std::span<const SubjectVariables> subjects, const NuisanceVariable* nuisance = nullptr) const {
    LongTable layout{cohort_.between_factors, {}, config_.list_covariates(cohort_)};
    std::ranges::copy(cohort_.within_factors, std::back_inserter(layout.factors));
    for (const auto& subject : subjects) {
      const auto& [name, levels] = cohort_.subjects[subject.subject_index];
      for (std::size_t cell_index = 0; cell_index < cohort_.cells.size(); ++cell_index) {
        layout.rows.push_back(
            {name, levels, nuisance != nullptr ? nuisance->values[subject.subject_index][cell_index] : 0});
        std::ranges::copy(cohort_.cells[cell_index], std::back_inserter(layout.rows.back().levels));
      }
    }
    return layout;
  }

  /// Returns why the design cannot be tested with `subjects`, or an empty string if it can.
  std::string find_design_error(std::span<const SubjectVariables> subjects) const {
    if (subjects.size() < 2) return "fewer than two subjects have data in every cell";
    const auto layout = make_layout(subjects);
    DiagnosticList diagnostics;
    diagnostics.catch_errors("", [&] { check_max_f_design(layout, design_); });
    return diagnostics.get_all().empty() ? "" : diagnostics.get_all().front().message;
  }

  /// Removes the subjects that have a degenerate model. If they are too many, or the others do not fit the design,
  /// changes nothing and returns the reason for withholding the tests.
  std::string exclude_degenerate_subjects(std::string_view model_table_name) {
    std::vector<SubjectVariables> healthy_subjects;
    for (const auto& subject : subjects_) {
      if (!subject.is_degenerate) healthy_subjects.push_back({subject.subject_index});
    }
    const std::size_t degenerate_count = subjects_.size() - healthy_subjects.size();
    if (!can_exclude_subjects(degenerate_count, subjects_.size()) || !find_design_error(healthy_subjects).empty())
      return describe_degenerate_subjects(degenerate_count, subjects_.size(), model_table_name);
    std::erase_if(subjects_, [](const SubjectVariables& subject) { return subject.is_degenerate; });
    return "";
  }

  /// Returns the reason for withholding each effect that is confounded with a nuisance variable, and appends each such
  /// variable's reason to `nuisance_reasons`.
  std::map<std::string, std::string> find_confounded_effects(std::vector<std::string>& nuisance_reasons) const {
    std::map<std::string, std::string> reasons;
    if (!design_.has_factors()) return reasons;
    for (const auto& nuisance : config_.nuisances) {
      const auto nuisance_tests = make_anova_table(compute_mixed_anova(make_layout(subjects_, &nuisance), design_));
      auto tests = nuisance_tests;
      add_withheld_column(tests);
      if (!withhold_confounded_tests(tests, nuisance_tests, nuisance.alpha, nuisance.withheld_reason)) continue;
      for (const auto& row : tests.rows) {
        if (row.back() != Cell()) reasons.try_emplace(format_cell(row.front()), nuisance.withheld_reason);
      }
      nuisance_reasons.push_back(nuisance.withheld_reason);
    }
    return reasons;
  }

  Cohort cohort_;
  const WeightAnalysisConfig& config_;
  AnovaDesign design_;
  std::vector<SubjectVariables> subjects_;
};

}  // namespace

VariableTestResults run_variable_tests(const Cohort& cohort, const WeightAnalysisConfig& config,
                                       std::vector<SubjectVariables> subjects, const MaxFOptions& options,
                                       std::string_view model_table_name, const Random& random) {
  return VariableTester(cohort, config, std::move(subjects)).run_tests(options, model_table_name, random);
}

Record make_effect_record(const MaxFEffect& effect, std::size_t subject_count) {
  return {{"contrast", make_optional_cell(effect.contrast)},
          {"n", subject_count},
          {"df1", make_optional_cell(effect.df1)},
          {"df2", make_optional_cell(effect.df2)},
          {"permutations", make_optional_cell(effect.arrangement_count)}};
}

Record make_test_record(const VariableTest& test) {
  return {{"estimate", test.estimate}, {"F", test.f}, {"p", test.p}, {"p_max", test.p_max}};
}

Cell make_withheld_cell(const VariableTest& test, const std::string& withheld_reason) {
  return make_optional_cell(withheld_reason.empty() && std::isnan(test.p_max) ? undefined_test_reason
                                                                              : withheld_reason);
}

}  // namespace spikestudy
