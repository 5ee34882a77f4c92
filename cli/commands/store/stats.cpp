#include <algorithm>
#include <cmath>
#include <map>

#include "commands/commands.hpp"
#include "commands/run/display.hpp"
#include "spikestudy/common/containers.hpp"
#include "spikestudy/common/error.hpp"
#include "spikestudy/statistics/anova.hpp"
#include "spikestudy/statistics/comparisons.hpp"
#include "spikestudy/statistics/correlation.hpp"
#include "stats_input.hpp"
#include "stats_output.hpp"
#include "store_options.hpp"

namespace spikestudy::cli {
namespace {

/// Returns the number of distinct subjects in `anovas`. The levels of a within factor share their subjects, and the
/// levels of a between factor do not.
std::size_t count_subjects(const std::vector<SimpleEffects>& anovas, const LongTable& table, const Names& at_factors) {
  std::map<Names, std::size_t> group_sizes;
  for (const auto& [levels, anova] : anovas) {
    Names group;
    for (std::size_t i = 0; i < at_factors.size(); ++i) {
      if (!table.is_within_subject_factor(at_factors[i])) group.push_back(levels[i]);
    }
    group_sizes[group] = anova.subject_count;
  }
  std::size_t subject_count = 0;
  for (const auto& entry : group_sizes) subject_count += entry.second;
  return subject_count;
}

struct AnovaCommand {
  LongTableOptions input;
  AnovaDesign design;
  Names at_factors;
  Names mean_factors;
  std::optional<TableFormat> format;

  Fields fields() {
    return input.get_source_fields() +
           Fields{
               {"within", design.within_factors, "Factors that vary within subjects."},
               {"between", design.between_factors, "Factors that divide the subjects into groups."},
               {"at", at_factors, "Give simple effects: a separate ANOVA at each level of these factors."},
               {"means", mean_factors,
                "Give the means at the levels of these factors, adjusted for the covariates, instead of the tests."}} +
           input.get_selection_fields() + Fields{make_format_field(format)};
  }

  /// Returns one ANOVA for each level of `at_factors`, or one of the whole table.
  /// It avoids `?:`, in which GCC 12 miscompiles the braced initializer.
  std::vector<SimpleEffects> run_anovas(const LongTable& table, const TableCleaningOptions& cleaning_options) const {
    if (!at_factors.empty()) return compute_simple_effects(table, design, at_factors, cleaning_options);
    return {{{}, compute_mixed_anova(table, design, cleaning_options)}};
  }

  StatsReport make_anova_report(const LongTable& table, const TableCleaningOptions& cleaning_options) const {
    const auto anovas = run_anovas(table, cleaning_options);
    StatsReport report{
        at_factors.empty() ? make_anova_table(anovas[0].anova) : make_simple_effects_table(at_factors, anovas),
        {"at_level", "effect", "df1", "df2", "F", "p", "partial_eta2", "generalised_eta2", "mauchly_p", "gg_epsilon",
         "gg_p"}};
    for (const auto& level_anova : anovas) {
      for (const auto& note : level_anova.anova.notes) append_unique(report.notes, note);
    }
    report.json = {{"between", design.between_factors},
                   {"within", design.within_factors},
                   {"n_subjects_used", count_subjects(anovas, table, at_factors)},
                   {"effects", rows_to_json(report.table)}};
    if (!table.covariates.empty() && at_factors.empty()) {
      report.json["covariates"] = input.covariates;
      report.json["adjusted_means"] = rows_to_json(make_means_table(table, design.between_factors, cleaning_options));
    }
    return report;
  }

  Table make_means_table(const LongTable& table, const Names& factors,
                         const TableCleaningOptions& cleaning_options) const {
    return make_adjusted_means_table(factors, compute_adjusted_means(table, design, factors, cleaning_options));
  }

  /// The notes are those of the ANOVA, which is of the same subjects.
  StatsReport make_means_report(const LongTable& table, const TableCleaningOptions& cleaning_options) const {
    auto report = make_anova_report(table, cleaning_options);
    report.table = make_means_table(table, mean_factors, cleaning_options);
    report.main_columns = report.table.columns;
    report.json["adjusted_means"] = rows_to_json(report.table);
    return report;
  }

  int run() const {
    if (!at_factors.empty() && !mean_factors.empty())
      throw InputError("--means", "cannot be combined with --at; list all their factors in --means");
    StatsReport report;
    analyse_table_file(input, {design.between_factors, design.within_factors, at_factors},
                       [&](const LongTable& table, const TableCleaningOptions& cleaning_options) {
                         report = mean_factors.empty() ? make_anova_report(table, cleaning_options)
                                                       : make_means_report(table, cleaning_options);
                       });
    return print_report(report, format);
  }
};

struct PairwiseCommand {
  LongTableOptions input;
  std::string factor;
  Names at_factors;
  std::optional<TableFormat> format;

  Fields fields() {
    return input.get_source_fields() +
           Fields{{"factor", factor, "The factor whose levels are compared. Required."},
                  {"at", at_factors, "Compare them separately at each level of these factors."}} +
           input.get_selection_fields() + Fields{make_format_field(format)};
  }

  int run() const {
    if (factor.empty()) throw InputError("--factor", "is required; name the column whose levels to compare");
    PairwiseTests tests;
    analyse_table_file(input, {{factor}, at_factors},
                       [&](const LongTable& table, const TableCleaningOptions& cleaning_options) {
                         tests = compute_pairwise_tests(table, factor, at_factors, cleaning_options);
                       });
    const auto table = make_pairwise_table(tests);
    return print_report({table,
                         {"at_level", "test", "a", "b", "difference", "ci95_low", "ci95_high", "t", "df", "p",
                          "cohen_dz", "hedges_g", "p_holm", "p_bh"},
                         {{"n_subjects_used", tests.subject_count}, {"comparisons", rows_to_json(table)}},
                         tests.notes},
                        format);
  }
};

struct CorrelateCommand {
  PairedColumnsOptions input;
  std::vector<CorrelationMethod> methods{CorrelationMethod::kendall, CorrelationMethod::spearman,
                                         CorrelationMethod::pearson};
  std::optional<TableFormat> format;

  Fields fields() {
    return input.fields() + Fields{{"method", methods, "Which coefficients to give."}, make_format_field(format)};
  }

  int run() const {
    const auto [x, y, notes] = read_paired_columns(input);
    std::vector<Correlation> results(methods.size());
    std::ranges::transform(methods, results.begin(), [&](auto method) { return compute_correlation(x, y, method); });
    StatsReport report{make_correlation_table(results), {}, {{"x", input.x}, {"y", input.y}, {"n", x.size()}}, notes};
    report.main_columns = report.table.columns;
    for (const auto& row : rows_to_json(report.table)) report.json[row["method"].get<std::string>()] = row;
    if (std::ranges::any_of(results, [](const auto& result) { return std::isnan(result.estimate); })) {
      report.notes.emplace_back("One of the columns is constant, so the correlation is undefined.");
    }
    return print_report(report, format);
  }
};

}  // namespace

std::vector<Command> make_stats_commands() {
  return {
      {"stats", "Statistics of any long table, or of a query to a store: ANOVA, pairwise tests and correlations."},
      make_command<AnovaCommand>(
          "stats anova", 1, "Mixed ANOVA or ANCOVA (type III) with sphericity corrections and effect sizes.",
          "Prints a row per effect; table has only the main columns. JSON is an object with effects, n_subjects_used\n"
          "and notes; undefined is null.\n\n"
          "  spikestudy stats anova site_weights.csv --value adjusted_weight --where band=alpha \\\n"
          "      --within condition,hemisphere,site --between group\n"
          "  spikestudy stats anova study.sqlite --query \"SELECT * FROM site_weights WHERE band = 'alpha'\" \\\n"
          "      --value adjusted_weight --within condition,hemisphere,site --between group"),
      make_command<PairwiseCommand>(
          "stats pairwise", 1, "t tests between the levels of a factor, with Holm and Benjamini-Hochberg adjustment.",
          "Tests are paired if the factor varies within subjects. If not, they are Welch's or, with --covariates,\n"
          "contrasts of adjusted means. All rows form one family.\n"
          "The format table has only the main columns.\n\n"
          "  spikestudy stats pairwise site_weights.csv --value adjusted_weight --where band=alpha \\\n"
          "      --factor condition --at site --average-over hemisphere"),
      make_command<CorrelateCommand>(
          "stats correlate", 1, "Kendall, Spearman and Pearson correlation of two columns.",
          "Prints a row per method. JSON is an object with a member per method.\n\n"
          "  spikestudy stats correlate scores.csv --x age --y change --where group=treated")};
}

}  // namespace spikestudy::cli
