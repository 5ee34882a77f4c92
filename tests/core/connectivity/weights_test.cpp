#include "spikestudy/connectivity/weights.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "support/scalp_cube.hpp"

namespace spikestudy {
namespace {

constexpr std::int32_t sixteenth = 1 << 20;

/// Three neurons and two channels. Sources 3 and 5 are the input neurons of the first channel.
const Cube example_cube{.neurons = {{}, {}, {}},
                        .inhibitory_flags = {false, false, true},
                        .channels = {{}, {}},
                        .synapses = {{0, 1, 1 * sixteenth},
                                     {0, 2, 0},
                                     {1, 0, 2 * sixteenth},
                                     {2, 0, -4 * sixteenth},
                                     {3, 0, 8 * sixteenth},
                                     {4, 1, 0},
                                     {5, 1, 4 * sixteenth},
                                     {6, 2, 5 * sixteenth}},
                        .cube_cap = 2 * sixteenth,
                        .input_cap = 8 * sixteenth};

TEST(Weights, ComputesMeans) {
  const ModelWeights weights = compute_model_weights(example_cube);
  EXPECT_EQ(weights.activation_level, 16.0 / 8 / 16);
  EXPECT_EQ(weights.input_mean, 17.0 / 4 / 16);
  EXPECT_EQ(weights.cube_mean, -1.0 / 4 / 16);
  EXPECT_THAT(compute_channel_weights(example_cube), testing::ElementsAre(6.0 / 16, 2.5 / 16));
  EXPECT_TRUE(std::isnan(compute_model_weights({}).cube_mean));
}

TEST(Weights, ComputesHistograms) {
  const auto list_bin_indices = [](const std::vector<WeightBin>& bins) {
    std::vector<std::size_t> bin_indices;
    for (std::size_t bin = 0; bin < bins.size(); ++bin) bin_indices.insert(bin_indices.end(), bins[bin].count, bin);
    return bin_indices;
  };
  const auto [input_bins, cube_bins] = compute_weight_histograms(example_cube);
  EXPECT_THAT(list_bin_indices(input_bins), testing::ElementsAre(0, 10, 12, 19));
  EXPECT_THAT(list_bin_indices(cube_bins), testing::ElementsAre(0, 40, 50, 59));
  EXPECT_EQ(input_bins[10].lower_edge, 0.25);
  EXPECT_EQ(input_bins.back().upper_edge, 0.5);
  EXPECT_EQ(cube_bins.front().lower_edge, -0.25);
  EXPECT_EQ(cube_bins.back().upper_edge, 0.125);
}

TEST(Weights, StrongestConnectionsAreExcitatoryCubeSynapses) {
  // The geometric mean of 2 and 8 spikes is 4, in 16 steps.
  const TrainingRecord record{16, {2, 8, 5, 0, 0, 0, 0}};
  EXPECT_THAT(find_strongest_connections(example_cube, record, 9),
              testing::ElementsAre(Connection{1, 0, 0.125, 0.125 / 4}, Connection{0, 1, 0.0625, 0.0625 / 4}));
  EXPECT_THAT(find_strongest_connections(example_cube, record, 1),
              testing::ElementsAre(Connection{1, 0, 0.125, 0.125 / 4}));
  EXPECT_THAT(find_strongest_connections(example_cube, {16, {2, 0, 5, 0, 0, 0, 0}}, 9), testing::IsEmpty());
}

TEST(Weights, RanksSaturatedSynapsesByActivity) {
  Cube cube = example_cube;
  cube.synapses = {{0, 1, cube.cube_cap}, {0, 2, cube.cube_cap}, {1, 2, cube.cube_cap}};
  EXPECT_THAT(find_strongest_connections(cube, {16, {4, 1, 16}}, 9),
              testing::ElementsAre(Connection{0, 2, 0.125, 0.125 / 2}, Connection{1, 2, 0.125, 0.125 / 4},
                                   Connection{0, 1, 0.125, 0.125 / 8}));
}

TEST(Weights, RanksEqualDifferencesByNeuronMeanDifference) {
  Cube reference_cube = example_cube;
  reference_cube.neurons.resize(4);
  reference_cube.synapses = {{0, 1, 0}, {0, 2, 0}, {2, 3, 0}, {3, 2, 0}};
  Cube compared_cube = reference_cube;
  compared_cube.synapses[0].weight = compared_cube.synapses[2].weight = 6 * sixteenth;
  // The neurons' mean differences are 3, 6, 2 and 3 sixteenths.
  EXPECT_THAT(find_largest_differences(reference_cube, compared_cube, 9),
              testing::ElementsAre(Connection{0, 1, 6.0 / 16, 4.5 / 16}, Connection{2, 3, 6.0 / 16, 2.5 / 16}));
}

TEST(Weights, SortsDifferencesByMagnitude) {
  Cube compared_cube = example_cube;
  compared_cube.synapses[1].weight = sixteenth;
  compared_cube.synapses[2].weight = 0;
  compared_cube.synapses[4].weight = 0;
  EXPECT_THAT(
      find_largest_differences(example_cube, compared_cube, 9),
      testing::ElementsAre(testing::FieldsAre(1, 0, -0.125, testing::_), testing::FieldsAre(0, 2, 0.0625, testing::_)));
  compared_cube.synapses[2].post = 2;
  EXPECT_THROW(find_largest_differences(example_cube, compared_cube, 9), std::invalid_argument);
}

TEST(Weights, BreaksTiesWithoutHemisphereBias) {
  Cube cube = test::build_scalp_cube({"Cz"});
  for (Synapse& synapse : cube.synapses) synapse.weight = cube.cube_cap;
  const TrainingRecord record{1, std::vector<std::uint64_t>(cube.get_source_count(), 1)};
  const auto connections = find_strongest_connections(cube, record, 1000);
  const auto left_count = std::ranges::count_if(
      connections, [&](const Connection& connection) { return cube.neurons[connection.pre].x < 0; });
  EXPECT_NEAR(static_cast<double>(left_count), 450, 60);
  EXPECT_EQ(connections, find_strongest_connections(cube, record, 1000));
}

}  // namespace
}  // namespace spikestudy
