#include "variable_placement.hpp"

#include <algorithm>

#include "spikestudy/encoding/placement.hpp"
#include "spikestudy/random/random.hpp"

namespace spikestudy {

std::vector<Position> compute_channel_positions(const SampleSet& sample_set,
                                                std::span<const std::size_t> training_indices, Placement placement,
                                                std::uint64_t seed) {
  const auto& dataset = sample_set.get_dataset();
  std::vector<Position> positions;
  std::vector<std::size_t> movable_indices;
  for (const auto channel_index : sample_set.get_channel_indices()) {
    if (std::ranges::binary_search(dataset.unplaced_channels, channel_index))
      movable_indices.push_back(positions.size());
    positions.push_back(dataset.positions[channel_index]);
  }
  if (movable_indices.empty()) return positions;
  // Each prefix of the unplaced channels' positions is evenly spread, so a selection of channels uses the first ones.
  const auto permutation = Random(seed).fork("placement").draw_permutation(movable_indices.size());
  for (std::size_t i = 0; i < movable_indices.size(); ++i)
    positions[movable_indices[i]] = dataset.positions[dataset.unplaced_channels[permutation[i]]];
  if (placement == Placement::random || training_indices.empty()) return positions;
  const auto get_signal = [&](std::size_t sample_index) { return sample_set.get_signal(sample_index); };
  return match_graphs(compute_spike_similarities(get_signal, training_indices), std::move(positions), movable_indices);
}

}  // namespace spikestudy
