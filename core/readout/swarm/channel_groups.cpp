#include "channel_groups.hpp"

#include <algorithm>

#include "spikestudy/common/progress.hpp"

namespace spikestudy {

std::vector<ChannelGroup> make_channel_groups(const ChannelCorrelations& correlations, const NeighborLists& neighbors) {
  std::vector<ChannelGroup> groups;
  groups.reserve(neighbors.size());
  for (std::size_t channel = 0; channel < neighbors.size(); ++channel) groups.push_back({{channel}});
  const auto extend_group = [&](std::size_t parent_index, std::size_t channel) {
    auto group = groups[parent_index];
    group.parent_index = parent_index;
    group.channels.push_back(channel);
    append_correlation_row(correlations, group.channels, group.channels.size() - 1, group.triangle);
    groups.push_back(std::move(group));
    return groups.size() - 1;
  };
  for (std::size_t channel = 0; channel < neighbors.size(); ++channel) {
    std::size_t parent_index = channel;
    for (const auto neighbor : neighbors[channel]) {
      const bool is_duplicate_pair = neighbor < channel && std::ranges::count(neighbors[neighbor], channel) > 0;
      if (parent_index != channel && !is_duplicate_pair) extend_group(channel, neighbor);
      parent_index = extend_group(parent_index, neighbor);
    }
    report_progress();
  }
  return groups;
}

std::vector<double> score_groups(std::span<const ChannelGroup> groups, SeparationModel& model) {
  std::vector<double> separations(groups.size());
  std::vector<double> scores(groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    const auto& channels = groups[i].channels;
    scores[i] = separations[i] = model.compute_separation(channels, groups[i].triangle);
    if (channels.size() == 1) continue;
    double subgroup_separation = separations[groups[i].parent_index];
    for (const auto channel : channels) subgroup_separation = std::max(subgroup_separation, separations[channel]);
    scores[i] = std::min(separations[i] / static_cast<double>(channels.size()), separations[i] - subgroup_separation);
  }
  return scores;
}

}  // namespace spikestudy
