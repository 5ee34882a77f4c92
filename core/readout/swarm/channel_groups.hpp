#pragma once

#include "subset_fitness.hpp"

namespace spikestudy {

/// Channels that enter an initial particle together: a single channel, or a channel and some of its neighbours.
struct ChannelGroup {
  std::vector<std::size_t> channels;
  std::vector<float> triangle;  ///< See append_correlation_row().
  /// The index of a group that lacks one of `channels`. Unused for a single channel.
  std::size_t parent_index = 0;
};

/// Returns the single channels in order. Then follow, for each channel, its pairs with each neighbour, and the groups
/// with its 2, 3, ... most correlated neighbours.
std::vector<ChannelGroup> make_channel_groups(const ChannelCorrelations& correlations, const NeighborLists& neighbors);

/// Returns each group's separation per channel, limited to its gain over its parent and over each of its channels.
std::vector<double> score_groups(std::span<const ChannelGroup> groups, SeparationModel& model);

}  // namespace spikestudy
