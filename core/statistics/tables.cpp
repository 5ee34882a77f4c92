// Converts statistical results to tables. The column names are a public interface: commands print them and stores
// persist them.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "spikestudy/statistics/anova.hpp"
#include "spikestudy/statistics/comparisons.hpp"
#include "spikestudy/statistics/correlation.hpp"
#include "subject_means.hpp"

namespace spikestudy {
namespace {

using Record = OrderedMap<Cell>;

Cell make_real_cell(double value) { return std::isfinite(value) ? Cell(value) : Cell(); }
Cell make_integer_cell(std::size_t value) { return static_cast<std::int64_t>(value); }
Cell make_colon_list_cell(const std::vector<std::string>& names) {
  return names.empty() ? Cell() : Cell(fmt::to_string(fmt::join(names, ":")));
}

Record concatenate_records(Record first, const Record& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// `levels` is empty for the record that gives only the column names.
Record make_level_record(const std::vector<std::string>& factors, const std::vector<std::string>& levels) {
  Record record;
  for (std::size_t i = 0; i < factors.size(); ++i) record.emplace_back(factors[i], levels.empty() ? "" : levels[i]);
  return record;
}

/// Takes the column names from the record of a default-constructed item, so that an empty table also has columns.
template <class Items, class MakeRecord>
Table make_table(std::string name, const Items& items, const MakeRecord& make_record) {
  Table table{std::move(name)};
  for (const auto& field : make_record(typename Items::value_type{})) table.columns.push_back(field.first);
  for (const auto& item : items) {
    auto& row = table.rows.emplace_back();
    for (const auto& field : make_record(item)) row.push_back(field.second);
  }
  return table;
}

Record make_effect_record(const AnovaEffect& effect) {
  const auto& sphericity = effect.sphericity;
  return {{"effect", effect.name},
          {"ss", make_real_cell(effect.ss)},
          {"ss_error", make_real_cell(effect.ss_error)},
          {"df1", make_integer_cell(effect.df1)},
          {"df2", make_integer_cell(effect.df2)},
          {"F", make_real_cell(effect.f)},
          {"p", make_real_cell(effect.p)},
          {"partial_eta2", make_real_cell(effect.partial_eta2)},
          {"generalised_eta2", make_real_cell(effect.generalised_eta2)},
          {"within_contrasts", make_integer_cell(effect.within_contrast_count)},
          {"mauchly_w", make_real_cell(sphericity.mauchly_w)},
          {"mauchly_p", make_real_cell(sphericity.mauchly_p)},
          {"mauchly_chi2", make_real_cell(sphericity.mauchly_chi2)},
          {"mauchly_df", make_real_cell(sphericity.mauchly_df)},
          {"mauchly_p_first_order", make_real_cell(sphericity.mauchly_p_first_order)},
          {"gg_epsilon", make_real_cell(sphericity.greenhouse_geisser.epsilon)},
          {"gg_df1", make_real_cell(sphericity.greenhouse_geisser.df1)},
          {"gg_df2", make_real_cell(sphericity.greenhouse_geisser.df2)},
          {"gg_p", make_real_cell(sphericity.greenhouse_geisser.p)},
          {"hf_epsilon_raw", make_real_cell(sphericity.hf_epsilon_raw)},
          {"hf_epsilon", make_real_cell(sphericity.huynh_feldt.epsilon)},
          {"hf_df1", make_real_cell(sphericity.huynh_feldt.df1)},
          {"hf_df2", make_real_cell(sphericity.huynh_feldt.df2)},
          {"hf_p", make_real_cell(sphericity.huynh_feldt.p)}};
}

}  // namespace

Table make_anova_table(const AnovaResult& anova) { return make_table("anova", anova.effects, make_effect_record); }

Table make_simple_effects_table(const std::vector<std::string>& at_factors, const std::vector<SimpleEffects>& results) {
  std::vector<std::pair<Cell, AnovaEffect>> effects;
  for (const auto& [levels, anova] : results) {
    for (const auto& effect : anova.effects) effects.emplace_back(make_colon_list_cell(levels), effect);
  }
  return make_table("simple_effects", effects, [&](const auto& entry) {
    return concatenate_records({{"at", make_colon_list_cell(at_factors)}, {"at_level", entry.first}},
                               make_effect_record(entry.second));
  });
}

Table make_pairwise_table(const PairwiseTests& tests) {
  return make_table("pairwise", tests.comparisons, [&](const PairComparison& comparison) -> Record {
    return {{"factor", tests.factor},
            {"at", make_colon_list_cell(tests.at_factors)},
            {"at_level", make_colon_list_cell(comparison.at_levels)},
            {"test", tests.is_paired     ? "paired"
                     : tests.is_adjusted ? "ancova"
                                         : "welch"},
            {"a", comparison.level_a},
            {"b", comparison.level_b},
            {"n_a", make_integer_cell(comparison.n_a)},
            {"n_b", make_integer_cell(comparison.n_b)},
            {"difference", make_real_cell(comparison.difference)},
            {"se", make_real_cell(comparison.se)},
            {"t", make_real_cell(comparison.t)},
            {"df", make_real_cell(comparison.df)},
            {"p", make_real_cell(comparison.p)},
            {"ci95_low", make_real_cell(comparison.ci95.low)},
            {"ci95_high", make_real_cell(comparison.ci95.high)},
            {"cohen_dz", make_real_cell(comparison.cohen_dz)},
            {"cohen_d_av", make_real_cell(comparison.cohen_d_av)},
            {"cohen_d", make_real_cell(comparison.cohen_d)},
            {"hedges_g", make_real_cell(comparison.hedges_g)},
            {"p_holm", make_real_cell(comparison.p_holm)},
            {"p_bh", make_real_cell(comparison.p_bh)}};
  });
}

Table make_descriptives_table(const LongTable& table, const std::vector<std::string>& grouping_factors,
                              const TableCleaningOptions& cleaning_options) {
  const auto means = compute_subject_means(table, add_factors_to_design({}, table, grouping_factors), cleaning_options,
                                           AnalysisPurpose::descriptive);
  return make_table("descriptives", split_by_factors(means.table, grouping_factors), [&](const LongTableSubset& cell) {
    const auto summary = compute_descriptives(extract_values(cell.table));
    return concatenate_records(make_level_record(grouping_factors, cell.levels),
                               {{"n", make_integer_cell(summary.n)},
                                {"mean", make_real_cell(summary.mean)},
                                {"sd", make_real_cell(summary.sd)},
                                {"se", make_real_cell(summary.se)},
                                {"ci95_low", make_real_cell(summary.ci95.low)},
                                {"ci95_high", make_real_cell(summary.ci95.high)},
                                {"median", make_real_cell(summary.median)}});
  });
}

Table make_adjusted_means_table(const std::vector<std::string>& factors, const std::vector<AdjustedMean>& means) {
  return make_table("adjusted_means", means, [&](const AdjustedMean& mean) {
    return concatenate_records(make_level_record(factors, mean.levels),
                               {{"n", make_integer_cell(mean.subject_count)},
                                {"adjusted_mean", make_real_cell(mean.mean)},
                                {"adjusted_se", make_real_cell(mean.se)},
                                {"adjusted_ci95_low", make_real_cell(mean.ci95.low)},
                                {"adjusted_ci95_high", make_real_cell(mean.ci95.high)}});
  });
}

Table make_correlation_table(std::span<const Correlation> correlations) {
  return make_table("correlations", correlations, [](const Correlation& result) -> Record {
    return {{"method", get_enum_name(result.method)},
            {"n", make_integer_cell(result.n)},
            {"estimate", make_real_cell(result.estimate)},
            {"statistic_name", result.statistic_name},
            {"statistic", make_real_cell(result.statistic)},
            {"p", make_real_cell(result.p)},
            {"p_method", result.p_method},
            {"p_asymptotic", make_real_cell(result.p_asymptotic)},
            {"df", make_real_cell(result.df)},
            {"ci95_low", make_real_cell(result.ci95.low)},
            {"ci95_high", make_real_cell(result.ci95.high)}};
  });
}

}  // namespace spikestudy
