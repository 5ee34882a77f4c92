#include "region_plan.hpp"

#include <algorithm>
#include <map>

namespace spikestudy {
namespace {

/// Replaces `site` by `region` in `factors`. Returns false if the test at these factors has no regional equivalent.
bool convert_to_region_factors(std::vector<std::string>& factors) {
  if (std::ranges::count(factors, "site") == 0) return false;
  std::ranges::replace(factors, std::string("site"), std::string("region"));
  std::erase(factors, "hemisphere");
  return true;
}

WeightTests make_region_tests(const WeightTests& site_tests) {
  WeightTests tests{.runs_anova = site_tests.runs_anova};
  for (auto factors : site_tests.simple_effects) {
    if (convert_to_region_factors(factors) && std::ranges::count(tests.simple_effects, factors) == 0)
      tests.simple_effects.push_back(factors);
  }
  for (auto comparison : site_tests.pairwise) {
    if (comparison.factor != "hemisphere" && convert_to_region_factors(comparison.conditioning_factors) &&
        std::ranges::count(tests.pairwise, comparison) == 0)
      tests.pairwise.push_back(comparison);
  }
  return tests;
}

}  // namespace

WeightRegions::WeightRegions(const RegionLabels& labels) {
  std::map<std::size_t, std::vector<std::size_t>> neurons_by_region;
  for (std::size_t neuron_index = 0; neuron_index < labels.neuron_regions.size(); ++neuron_index) {
    if (const auto region_index = labels.neuron_regions[neuron_index])
      neurons_by_region[*region_index].push_back(neuron_index);
  }
  for (auto& [region_index, indices] : neurons_by_region) {
    names.push_back(labels.names[region_index]);
    neuron_indices.push_back(std::move(indices));
  }
}

WeightAnalysisConfig WeightRegions::make_analysis_config(WeightAnalysisConfig config) const {
  config.channel_names = names;
  config.tests = make_region_tests(config.tests);
  config.sites.clear();
  for (std::size_t i = 0; i < names.size(); ++i) {
    config.sites.push_back({"both", names[i], {i}});
    config.region_sizes.push_back(neuron_indices[i].size());
  }
  return config;
}

}  // namespace spikestudy
