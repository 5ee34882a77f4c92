#include "spikestudy/workers/weight_analysis_config.hpp"

#include <algorithm>

namespace spikestudy {
namespace {

std::vector<std::string> concatenate_names(std::vector<std::string> first, const std::vector<std::string>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

std::vector<SiteChannels> WeightAnalysisConfig::get_tested_sites() const {
  if (sites.empty()) {
    SiteChannels all_channels{"both", "all"};
    for (std::size_t c = 0; c < channel_names.size(); ++c) all_channels.channel_indices.push_back(c);
    return {all_channels};
  }
  if (is_regional()) return sites;
  std::vector<SiteChannels> tested_sites;
  std::ranges::copy_if(sites, std::back_inserter(tested_sites), [&](const SiteChannels& candidate) {
    return std::ranges::count(sites, candidate.site, &SiteChannels::site) > 1;
  });
  if (!tested_sites.empty()) return tested_sites;
  std::ranges::copy_if(sites, std::back_inserter(tested_sites),
                       [&](const SiteChannels& candidate) { return candidate.hemisphere == sites.front().hemisphere; });
  return tested_sites;
}

AnovaDesign WeightAnalysisConfig::make_anova_design(const Cohort& cohort) const {
  const auto tested_sites = get_tested_sites();
  const auto has_multiple_levels = [&](auto member) {
    return std::ranges::adjacent_find(tested_sites, std::not_equal_to(), member) != tested_sites.end();
  };
  AnovaDesign design{cohort.within_factors, cohort.between_factors};
  if (has_multiple_levels(&SiteChannels::hemisphere)) design.within_factors.emplace_back("hemisphere");
  if (has_multiple_levels(&SiteChannels::site)) design.within_factors.push_back(get_site_factor());
  return design;
}

std::vector<Covariate> WeightAnalysisConfig::list_covariates(const Cohort& cohort) const {
  std::vector<Covariate> subject_covariates;
  for (const auto& [name, values] : covariates) {
    auto& covariate = subject_covariates.emplace_back(Covariate{name});
    for (std::size_t i = 0; i < values.size(); ++i) covariate.values[cohort.subjects[i].name] = values[i];
  }
  return subject_covariates;
}

LongTable make_site_table(const Cohort& cohort, const WeightAnalysisConfig& config) {
  return {concatenate_names(concatenate_names(cohort.between_factors, cohort.within_factors),
                            {"hemisphere", config.get_site_factor()}),
          {},
          config.list_covariates(cohort)};
}

void add_site_value(LongTable& table, const Cohort& cohort, std::size_t subject_index, std::size_t cell_index,
                    const SiteChannels& site, double value) {
  const auto& subject = cohort.subjects[subject_index];
  table.rows.push_back(
      {subject.name,
       concatenate_names(concatenate_names(subject.levels, cohort.cells[cell_index]), {site.hemisphere, site.site}),
       value});
}

}  // namespace spikestudy
