#include "spikestudy/statistics/anova.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "factor_grid.hpp"
#include "factorial/between_model.hpp"
#include "mixed_model.hpp"
#include "subject_means.hpp"

namespace spikestudy {
namespace {

void add_undefined_statistic_notes(AnovaResult& anova) {
  std::vector<std::string> zero_error_effects;
  std::vector<std::string> singular_effects;
  for (const auto& effect : anova.effects) {
    if (effect.ss_error == 0) {
      zero_error_effects.push_back(effect.name);
    } else if (effect.within_contrast_count > 1 && std::isnan(effect.sphericity.mauchly_w)) {
      singular_effects.push_back(effect.name);
    }
  }
  if (!zero_error_effects.empty()) {
    anova.notes.push_back(fmt::format("F is undefined for these effects because their error variance is zero: {}.",
                                      fmt::join(zero_error_effects, ", ")));
  }
  if (!singular_effects.empty()) {
    anova.notes.push_back(fmt::format(
        "Mauchly's test and the Huynh-Feldt correction cannot be computed for these effects because their error "
        "matrix is singular, which happens with fewer subjects than contrasts: {}.",
        fmt::join(singular_effects, ", ")));
  }
}

}  // namespace

std::vector<Diagnostic> validate_anova_design(const LongTable& table, const AnovaDesign& design,
                                              const TableCleaningOptions& cleaning_options) {
  DiagnosticList diagnostics;
  diagnostics.catch_errors("", [&] {
    const BetweenModel model(compute_subject_means(table, design, cleaning_options, AnalysisPurpose::hypothesis_test),
                             design.between_factors);
  });
  return diagnostics.get_all();
}

AnovaResult compute_mixed_anova(const LongTable& table, const AnovaDesign& design,
                                const TableCleaningOptions& cleaning_options) {
  const auto means = compute_subject_means(table, design, cleaning_options, AnalysisPurpose::hypothesis_test);
  AnovaResult anova{fit_mixed_model(means, design), means.subject_count, means.notes};
  add_undefined_statistic_notes(anova);
  return anova;
}

std::vector<SimpleEffects> compute_simple_effects(const LongTable& table, const AnovaDesign& design,
                                                  const std::vector<std::string>& at_factors,
                                                  const TableCleaningOptions& cleaning_options) {
  const auto means = compute_subject_means(table, add_factors_to_design(design, table, at_factors), cleaning_options,
                                           AnalysisPurpose::descriptive);
  AnovaDesign remaining_design = design;
  for (const auto& factor : at_factors) {
    std::erase(remaining_design.within_factors, factor);
    std::erase(remaining_design.between_factors, factor);
  }
  std::vector<SimpleEffects> results;
  DiagnosticList diagnostics;
  for (const auto& subset : split_by_factors(means.table, at_factors)) {
    try {
      auto anova = compute_mixed_anova(subset.table, remaining_design);
      anova.notes.insert(anova.notes.begin(), means.notes.begin(), means.notes.end());
      results.push_back({subset.levels, std::move(anova)});
    } catch (const InputError& error) {
      for (const auto& diagnostic : error.get_diagnostics())
        diagnostics.add("", fmt::format("in the ANOVA{}, {}", format_subset_location(at_factors, subset.levels),
                                        diagnostic.message));
    }
  }
  diagnostics.throw_if_any();
  return results;
}

}  // namespace spikestudy
