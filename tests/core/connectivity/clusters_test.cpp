#include "spikestudy/connectivity/clusters.hpp"

#include <gmock/gmock.h>

namespace spikestudy {
namespace {

Cube make_two_channel_cube(std::size_t neuron_count, std::vector<Synapse> synapses) {
  return {std::vector<Position>(neuron_count), std::vector<bool>(neuron_count), std::vector<Position>(2),
          std::move(synapses)};
}

TEST(Clusters, NormalizesScoresByNodeDegree) {
  // Both channels connect to neuron 0, with 4 and 9 spikes. The ratio of its scores is 4 / sqrt(4) to 9 / sqrt(9).
  const TrainingRecord record{10, {0, 0, 4, 9, 0, 0}};
  EXPECT_EQ(compute_neuron_clusters(make_two_channel_cube(2, {{2, 0}, {3, 0}}), record),
            (NeuronClusters{1, std::nullopt}));

  // If the second channel also sends n spikes to neuron 1, the ratio is 4 / sqrt(4) to 9 / sqrt(total) / (1 - 0.99^2 *
  // n / total), where total = 9 + n. That is 2 : 4.16 for n = 9, and 2 : 0.45 for n = 1,000,000.
  const Cube two_target_cube = make_two_channel_cube(2, {{2, 0}, {3, 0}, {5, 1}});
  EXPECT_EQ(compute_neuron_clusters(two_target_cube, {10, {0, 0, 4, 9, 0, 9}}), (NeuronClusters{1, 1}));
  EXPECT_EQ(compute_neuron_clusters(two_target_cube, {10, {0, 0, 4, 9, 0, 1'000'000}}), (NeuronClusters{0, 1}));
}

TEST(Clusters, SplitsChainAtMidpointAndBreaksTiesByChannelIndex) {
  // Channel 0 -> 0 -> 1 -> 2 <- 3 <- 4 <- channel 1. Neuron 5 is wired to the chain, but never fires.
  const Cube chain = make_two_channel_cube(6, {{0, 1}, {1, 2}, {3, 2}, {4, 3}, {5, 0}, {6, 0}, {7, 4}});
  EXPECT_EQ(compute_neuron_clusters(chain, {10, {5, 5, 5, 5, 5, 0, 5, 5, 0, 0}}),
            (NeuronClusters{0, 0, 0, 1, 1, std::nullopt}));
}

TEST(Clusters, InteractionSumsBothDirections) {
  const Cube cube = make_two_channel_cube(4, {{0, 1}, {0, 2}, {0, 3}, {1, 2}, {2, 0}, {3, 2}, {4, 2}});
  const TrainingRecord record{10, {7, 2, 3, 9, 8, 0, 0, 0}};
  EXPECT_THAT(compute_interaction_network(cube, record, {1, 1, 0, std::nullopt}),
              testing::ElementsAre(ClusterInteraction{0, 1, 7 + 2 + 3, 4}));
}

}  // namespace
}  // namespace spikestudy
