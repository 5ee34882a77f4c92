#pragma once

#include "channel_correlations.hpp"

namespace spikestudy {

constexpr std::size_t max_neighbor_count = 4;

/// For each channel, the indices of other channels.
using NeighborLists = std::vector<std::vector<std::size_t>>;

/// Returns each channel's neighbours: the at most `max_neighbor_count` channels whose absolute correlation with it is
/// highest and significant, in descending order. With thousands of channels, the search is approximate.
NeighborLists find_neighbors(const ChannelCorrelations& correlations);

/// Returns the approximate number of channel pairs that find_neighbors() compares.
double estimate_neighbor_comparison_count(double channel_count);

}  // namespace spikestudy
