#include "site_statistics.hpp"

#include <algorithm>
#include <map>

#include "spikestudy/statistics/anova.hpp"
#include "spikestudy/statistics/comparisons.hpp"
#include "spikestudy/statistics/correlation.hpp"

namespace spikestudy {
namespace {

LongTable make_long_table(const Cohort& cohort, const WeightAnalysisConfig& config, std::span<const SiteChannels> sites,
                          const SiteValues& values) {
  auto table = make_site_table(cohort, config);
  for (const auto& [subject_index, cell_index] : values.model_indices) {
    for (const auto& site : sites)
      add_site_value(table, cohort, subject_index, cell_index, site, values.get_value(subject_index, cell_index, site));
  }
  return table;
}

/// Returns one row for each cell and site. `scores` is indexed by subject and cell.
Table correlate_sites(const Cohort& cohort, const WeightAnalysisConfig& config, const SiteValues& values,
                      const std::string& score_name, const std::vector<std::vector<double>>& scores,
                      CorrelationMethod method) {
  TableWriter writer({});
  for (std::size_t cell_index = 0; cell_index < cohort.cells.size(); ++cell_index) {
    for (const auto& site : config.sites) {
      std::vector<double> site_values;
      std::vector<double> subject_scores;
      for (const auto& [subject_index, model_cell_index] : values.model_indices) {
        if (model_cell_index != cell_index) continue;
        site_values.push_back(values.get_value(subject_index, cell_index, site));
        subject_scores.push_back(scores[subject_index][cell_index]);
      }
      auto table = make_correlation_table(std::vector{compute_correlation(site_values, subject_scores, method)});
      table.columns.insert(table.columns.end(), {"p_holm", "p_bh"});
      table.rows[0].resize(table.columns.size());
      writer.add_table(Record{{"score", score_name}} + make_record(cohort.within_factors, cohort.cells[cell_index]) +
                           make_site_record(config, site),
                       table);
    }
  }
  return std::move(writer.finish_result().tables.front());
}

/// Appends the columns of make_adjusted_means_table() to `means`, whose leading columns are `factors`. They are empty
/// in a cell whose subjects do not determine the slopes, which is possible if the ANOVA is disabled.
void add_adjusted_means(Table& means, const Cohort& cohort, const LongTable& table,
                        const std::vector<std::string>& factors) {
  const auto level_count = std::ssize(factors);
  const AnovaDesign design{{factors.begin() + std::ssize(cohort.between_factors), factors.end()},
                           cohort.between_factors};
  std::map<Row, Row> cells_by_levels;
  for (const auto& cell : split_by_factors(table, cohort.within_factors)) {
    DiagnosticList().catch_errors("", [&] {
      for (const auto& row :
           make_adjusted_means_table(factors, compute_adjusted_means(cell.table, design, factors)).rows)
        cells_by_levels[Row(row.begin(), row.begin() + level_count)] = Row(row.begin() + level_count + 1, row.end());
    });
  }
  const auto columns = make_adjusted_means_table(factors, {}).columns;
  means.columns.insert(means.columns.end(), columns.begin() + level_count + 1, columns.end());
  for (auto& row : means.rows) {
    std::ranges::copy(cells_by_levels[Row(row.begin(), row.begin() + level_count)], std::back_inserter(row));
    row.resize(means.columns.size());
  }
}

}  // namespace

Record make_site_record(const WeightAnalysisConfig& config, const SiteChannels& site) {
  if (config.is_regional()) return {{"region", site.site}};
  return {{"hemisphere", site.hemisphere}, {"site", site.site}};
}

SiteTestResults run_site_tests(const Cohort& cohort, const WeightAnalysisConfig& config, const SiteValues& values) {
  auto sites = config.get_tested_sites();
  if (!values.is_per_site) sites.resize(1);
  const auto design = values.is_per_site ? config.make_anova_design(cohort)
                                         : AnovaDesign{cohort.within_factors, cohort.between_factors};
  const auto table = make_long_table(cohort, config, sites, values);
  SiteTestResults results;
  if (config.tests.runs_anova && !(design.within_factors.empty() && design.between_factors.empty())) {
    auto anova = compute_mixed_anova(table, design);
    results.tables.push_back(make_anova_table(anova));
    results.anova_notes = std::move(anova.notes);
  }
  if (!values.is_per_site) return results;
  for (const auto& conditioning_factors : config.tests.simple_effects) {
    results.tables.push_back(
        make_simple_effects_table(conditioning_factors, compute_simple_effects(table, design, conditioning_factors)));
  }
  for (const auto& [factor, conditioning_factors] : config.tests.pairwise) {
    results.tables.push_back(make_pairwise_table(compute_pairwise_tests(table, factor, conditioning_factors)));
  }
  for (const auto& [name, scores] : config.scores) {
    for (const auto method : {CorrelationMethod::kendall, CorrelationMethod::spearman, CorrelationMethod::pearson}) {
      results.tables.push_back(correlate_sites(cohort, config, values, name, scores, method));
    }
  }
  return results;
}

Table compute_site_means(const Cohort& cohort, const WeightAnalysisConfig& config, const SiteValues& values) {
  const auto table = make_long_table(cohort, config, config.get_tested_sites(), values);
  auto factors = table.factors;
  std::erase(factors, "hemisphere");
  // Each cell is summarized separately, because a subject may lack a cell if the ANOVA is disabled.
  Table means{config.get_site_factor() + "_means"};
  for (const auto& cell : split_by_factors(table, std::span(factors).first(factors.size() - 1))) {
    auto descriptives = make_descriptives_table(cell.table, factors);
    means.columns = std::move(descriptives.columns);
    std::ranges::move(descriptives.rows, std::back_inserter(means.rows));
  }
  if (!table.covariates.empty()) add_adjusted_means(means, cohort, table, factors);
  return means;
}

}  // namespace spikestudy
