#pragma once

#include "channel_features.hpp"
#include "spikestudy/readout/swarm_selection.hpp"

namespace spikestudy {

/// Applies a fold's selection method to its training samples, for the true targets or for permuted ones.
class ChannelSelector {
 public:
  /// `fold.selected_channel_count` must be set. `class_count` is 0 for regression.
  ChannelSelector(const Fold& fold, std::span<const SampleSet> sample_sets,
                  std::span<const std::size_t> training_indices, std::size_t class_count, std::uint64_t seed);

  /// Returns the selected channels in ascending order. `targets` has one value per training sample.
  std::vector<std::size_t> select_channels(std::span<const double> targets) const;

 private:
  Fold fold_;
  std::size_t class_count_;
  Random random_;
  ChannelFeatures features_;  ///< Empty if `swarm_selector_` is set.
  std::optional<SwarmSelector> swarm_selector_;
};

}  // namespace spikestudy
