#include "cell_coupling.hpp"

#include <cmath>

#include "spikestudy/statistics/estimates.hpp"

namespace spikestudy {

std::vector<std::string> list_site_names(std::span<const SiteChannels> sites) {
  std::vector<std::string> names;
  names.reserve(sites.size());
  for (const auto& site : sites)
    names.push_back(site.hemisphere == "both" ? site.site : site.hemisphere + " " + site.site);
  return names;
}

double get_pair_value(std::span<const double> values, CouplingMeasure measure, std::size_t source, std::size_t target,
                      std::size_t node_count) {
  const double value = values[get_pair_index(std::min(source, target), std::max(source, target), node_count)];
  // Unlike negation, the subtraction does not turn 0 into -0.
  return source > target && is_directed(measure) ? 0 - value : value;
}

std::vector<double> average_site_pairs(std::span<const double> channel_values, CouplingMeasure measure,
                                       const WeightAnalysisConfig& config) {
  std::vector<double> means;
  for (const auto& [source_site, target_site] : list_pairs(config.sites.size())) {
    std::vector<double> defined_values;
    for (const auto source : config.sites[source_site].channel_indices) {
      for (const auto target : config.sites[target_site].channel_indices) {
        const double value = get_pair_value(channel_values, measure, source, target, config.channel_names.size());
        if (!std::isnan(value)) defined_values.push_back(value);
      }
    }
    means.push_back(compute_mean(defined_values));
  }
  return means;
}

}  // namespace spikestudy
