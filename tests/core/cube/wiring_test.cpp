#include <gmock/gmock.h>

#include <algorithm>

#include "spikestudy/common/error.hpp"
#include "spikestudy/cube/checker.hpp"
#include "spikestudy/cube/kernel.hpp"
#include "support/scalp_cube.hpp"

namespace spikestudy {
namespace {

/// Returns the target and weight of each synapse from the input neuron `input_index`.
std::vector<std::pair<std::uint32_t, std::int32_t>> get_input_row(const Cube& cube, std::size_t input_index) {
  std::vector<std::pair<std::uint32_t, std::int32_t>> row;
  for (const Synapse& synapse : cube.get_input_synapses()) {
    if (synapse.pre == cube.neurons.size() + input_index) row.emplace_back(synapse.post, synapse.weight);
  }
  return row;
}

TEST(Wiring, CubeSynapsesFollowDistanceRule) {
  const Cube cube = test::build_scalp_cube(test::ten_twenty_channels);
  EXPECT_NEAR(static_cast<double>(cube.get_cube_synapses().size()), 48400, 600);
  EXPECT_NEAR(static_cast<double>(std::ranges::count(cube.inhibitory_flags, true)), 0.2 * 1471, 50);
  double weight_fraction_sum = 0;
  for (const auto& [pre, post, weight] : cube.get_cube_synapses()) {
    const double distance_mm = std::sqrt(compute_squared_distance(cube.neurons[pre], cube.neurons[post]));
    const double weight_fraction =
        weight / weight_unit / (0.1 * 10 / distance_mm) / (cube.inhibitory_flags[pre] ? -2 : 1);
    ASSERT_TRUE(distance_mm > 0 && distance_mm <= 25 && weight_fraction >= 0 && weight_fraction <= 1.00001);
    weight_fraction_sum += weight_fraction;
  }
  EXPECT_NEAR(weight_fraction_sum / static_cast<double>(cube.get_cube_synapses().size()), 0.5, 0.01);
}

TEST(Wiring, ConnectsChannelsToNearestNeuronsWithEvenlySpacedWeights) {
  const Cube cube = test::build_scalp_cube({"C3", "Oz"});
  std::vector<std::int32_t> expected_weights(25);
  for (int k = 0; k < 25; ++k) expected_weights[k] = to_fixed_point((k + 0.5) / 25 * 0.4);
  for (std::size_t channel = 0; channel < 2; ++channel) {
    const auto compute_squared_channel_distance = [&](const Position& neuron) {
      return compute_squared_distance(neuron, cube.channels[channel]);
    };
    std::vector<double> all_squared_distances(cube.neurons.size()), target_squared_distances;
    std::ranges::transform(cube.neurons, all_squared_distances.begin(), compute_squared_channel_distance);
    std::ranges::sort(all_squared_distances);
    for (const std::size_t input_index : {channel, 2 + channel}) {
      std::vector<std::int32_t> weights;
      for (const auto& [post, weight] : get_input_row(cube, input_index)) {
        weights.push_back(weight);
        target_squared_distances.push_back(compute_squared_channel_distance(cube.neurons[post]));
      }
      EXPECT_FALSE(std::ranges::is_sorted(weights));
      std::ranges::sort(weights);
      EXPECT_EQ(weights, expected_weights);
    }
    std::ranges::sort(target_squared_distances);
    EXPECT_EQ(target_squared_distances, std::vector(all_squared_distances.begin(), all_squared_distances.begin() + 50));
  }
}

TEST(Wiring, ChannelSynapsesAreIndependentOfOtherChannels) {
  const Cube two_channel_cube = test::build_scalp_cube({"O1", "Cz"}),
             three_channel_cube = test::build_scalp_cube({"Cz", "Fp1", "O1"});
  EXPECT_TRUE(std::ranges::equal(two_channel_cube.get_cube_synapses(), three_channel_cube.get_cube_synapses()));
  EXPECT_EQ(get_input_row(two_channel_cube, 0), get_input_row(three_channel_cube, 2));
  EXPECT_EQ(get_input_row(two_channel_cube, 2 + 1), get_input_row(three_channel_cube, 3 + 0));
  EXPECT_NE(get_input_row(two_channel_cube, 0), get_input_row(test::build_scalp_cube({"O1", "Cz"}, {}, 2), 0));
}

TEST(Wiring, BreaksDistanceTiesWithoutHemisphereBias) {
  const std::vector<Position> neurons{{-10, 0, 0}, {0, 0, 0}, {10, 0, 0}}, midline{{0, 0, 5}};
  int left_count = 0;
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const Cube cube = build_network(neurons, midline, std::vector<std::string>{"Cz"}, {.fan_out = 1}, Random(seed));
    left_count += static_cast<int>(std::ranges::count(cube.get_input_synapses(), 0, &Synapse::post));
  }
  EXPECT_NEAR(left_count, 200, 35);
}

TEST(Wiring, ClampsInitialWeightsToCap) {
  const std::vector<Position> close_positions{{0, 0, 0}, {0, 0, 0}, {0, 0, 0.001}, {0, 1, 0}};
  const Cube cube = build_network(close_positions, {close_positions.data(), 1}, std::vector<std::string>{"a"},
                                  {.inhibitory_fraction = 0, .fan_out = 2, .input_cap = 0.2}, Random(1));
  EXPECT_EQ(std::ranges::max(cube.get_cube_synapses(), {}, &Synapse::weight).weight, to_fixed_point(0.1));
  EXPECT_EQ(std::ranges::max(cube.get_input_synapses(), {}, &Synapse::weight).weight, to_fixed_point(0.2));
}

TEST(Wiring, ScalesInputWeightsOnlyAbove256Channels) {
  // Every channel connects to all 50 neurons, so the fan-in equals the number of channels.
  const auto build_with_channel_count = [](std::size_t channel_count) {
    return build_network(make_box_neurons(5, 5, 2), std::vector<Position>(channel_count),
                         std::vector<std::string>(channel_count), {.input_weight = 0.2, .input_cap = 0.25}, Random(1));
  };
  EXPECT_EQ(build_with_channel_count(256).input_cap, to_fixed_point(0.25));
  const Cube cube = build_with_channel_count(400);
  EXPECT_EQ(cube.input_cap, to_fixed_point(0.25 * 4 / 400));
  EXPECT_EQ(std::ranges::max(cube.get_input_synapses(), {}, &Synapse::weight).weight,
            to_fixed_point(0.98 * 0.2 * 4 / 400));
}

TEST(Wiring, DefaultsDoNotOverflowWith256Electrodes) {
  std::vector<std::string> names;
  for (const Electrode& electrode : std::span(get_scalp_electrodes()).first(256)) names.push_back(electrode.name);
  const Cube cube = test::build_scalp_cube(names);
  EXPECT_FALSE(can_overflow(cube, make_dynamics(cube, {}, 1)));
}

TEST(Wiring, RejectsInvalidParameters) {
  const auto throws_error_with = [](const char* substring) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(substring));
  };
  const auto box = make_box_neurons(6, 6, 6);
  EXPECT_NO_THROW(check_cube({}, box));
  EXPECT_THAT([] { check_cube({}, make_box_neurons(3, 3, 3)); }, throws_error_with("`fan_out`"));
  EXPECT_THAT([&] { check_cube({.threshold = 1e-9}, box); }, throws_error_with("`threshold`"));
  EXPECT_THAT([&] { check_cube({.cube_cap = 2}, box); }, throws_error_with("`cube_cap`"));
  EXPECT_THAT([&] { check_cube({.cube_weight = 10, .cube_cap = 1}, box); },
              throws_error_with("`cube_cap`"));  // Overflow by inhibition.
  EXPECT_THAT([&] { check_cube({}, box, std::vector<Position>(250)); }, throws_error_with("`input_cap`"));
  EXPECT_THAT([&] { check_cube({}, box, std::vector{Position{NAN}}); }, throws_error_with("not a number"));
}

TEST(Wiring, CachedCheckMatchesUncachedCheck) {
  const auto box = make_box_neurons(6, 6, 6);
  const std::vector<Position> channels(40);
  CubeChecker checker;
  std::size_t rejected_count = 0;
  auto random = Random(1);
  constexpr std::size_t point_count = 200;
  for (std::size_t point_index = 0; point_index < point_count; ++point_index) {
    const CubeParameters parameters{.radius_mm = point_index % 2 == 0 ? 15.0 : 25.0,
                                    .cube_weight = 3 * random.draw_uniform(),
                                    .cube_cap = 2 * random.draw_uniform(),
                                    .input_cap = 3 * random.draw_uniform(),
                                    .threshold = point_index % 10 == 9 ? 1e-9 : 50 * random.draw_uniform()};
    DiagnosticList uncached_diagnostics;
    DiagnosticList cached_diagnostics;
    rejected_count += uncached_diagnostics.catch_errors("", [&] { check_cube(parameters, box, channels); }) ? 0 : 1;
    cached_diagnostics.catch_errors("", [&] { checker.check(parameters, box, channels); });
    EXPECT_EQ(cached_diagnostics.get_all(), uncached_diagnostics.get_all());
  }
  EXPECT_GT(rejected_count, point_count / 4);
  EXPECT_LT(rejected_count, 3 * point_count / 4);
}

}  // namespace
}  // namespace spikestudy
