#pragma once

#include "channel_correlations.hpp"
#include "channel_neighbors.hpp"

namespace spikestudy {

/// The maximum number of channels whose correlations are modelled jointly.
constexpr std::size_t max_block_size = 8;

/// Appends the correlations of `channels[row]` with each of the preceding `channels`, indexed by channel and feature.
/// The rows 0 to n - 1 form the packed lower triangle that SeparationModel::compute_separation() takes.
void append_correlation_row(const ChannelCorrelations& correlations, std::span<const std::size_t> channels,
                            std::size_t row, std::vector<float>& triangle);

/// Measures how well channels jointly predict one set of targets.
class SeparationModel {
 public:
  /// `correlations` must outlive this object. See SwarmSelector::select_channels() for the other parameters.
  SeparationModel(const ChannelCorrelations& correlations, std::span<const double> targets, std::size_t class_count);

  /// Returns the regularised Hotelling-Lawley trace of at most `max_block_size` `channels`, summed over their features.
  /// For two classes, it is proportional to the squared Mahalanobis distance between the class means.
  double compute_separation(std::span<const std::size_t> channels, std::span<const float> triangle);

 private:
  const ChannelCorrelations& correlations_;
  std::size_t contrast_count_ = 0;
  std::vector<float> effects_;            ///< The correlations with the contrasts, by channel, feature and contrast.
  std::vector<double> whitened_effects_;  ///< A buffer, indexed by channel of the block and contrast.
};

/// The objective of the swarm. It divides a subset into blocks of neighbours, and sums their separations.
class SubsetFitness {
 public:
  /// Subsets consist of positions in `candidate_channels`. `correlations` and `model` must outlive this object.
  SubsetFitness(const ChannelCorrelations& correlations, const NeighborLists& neighbors, SeparationModel& model,
                std::vector<std::size_t> candidate_channels);

  /// `subset` must be in ascending order.
  double compute_fitness(std::span<const std::size_t> subset);

 private:
  /// Sets `block_` to the unassigned candidates that a breadth-first search reaches from `root`, and assigns them.
  void collect_block(std::size_t root);

  const ChannelCorrelations& correlations_;
  SeparationModel& model_;
  std::vector<std::size_t> candidate_channels_;
  NeighborLists adjacency_;  ///< Between candidates, and symmetric.
  std::vector<double> single_separations_;
  // Buffers of compute_fitness().
  std::vector<std::uint8_t> is_unassigned_;
  std::vector<std::size_t> block_;
  std::vector<float> triangle_;
};

}  // namespace spikestudy
