#include <gmock/gmock.h>

#include "spikestudy/common/error.hpp"
#include "spikestudy/cube/checker.hpp"
#include "spikestudy/cube/kernel.hpp"
#include "support/scalp_cube.hpp"

namespace spikestudy {
namespace {

bool is_long_distance(const Cube& cube, const Synapse& synapse) {
  return !cube.is_input(synapse.pre) &&
         compute_squared_distance(cube.neurons[synapse.pre], cube.neurons[synapse.post]) > 25 * 25;
}

TEST(LongDistanceWiring, AddsSynapsesWithGivenProbabilityAndKeepsTheOthers) {
  const Cube local_cube = test::build_scalp_cube({"Cz", "O1"});
  Cube cube = test::build_scalp_cube({"Cz", "O1"}, {.long_distance_probability = 0.01});
  EXPECT_EQ(deserialize_cube(serialize_cube(cube)), cube);  // Validates the order and the signs of the synapses.
  double distant_pair_count = 0;
  for (std::uint32_t pre = 0; pre < cube.neurons.size(); ++pre) {
    for (std::uint32_t post = 0; post < cube.neurons.size(); ++post)
      distant_pair_count += is_long_distance(cube, {pre, post});
  }
  double synapse_count = 0, total_weight = 0;
  for (const Synapse& synapse : cube.synapses) {
    if (!is_long_distance(cube, synapse)) continue;
    ++synapse_count;
    total_weight += synapse.weight / weight_unit / (cube.is_inhibitory(synapse.pre) ? -2 : 1);
  }
  EXPECT_NEAR(synapse_count, 0.01 * distant_pair_count, 4 * std::sqrt(0.01 * distant_pair_count));
  EXPECT_NEAR(total_weight / synapse_count, 0.05, 0.001);
  std::erase_if(cube.synapses, [&](const Synapse& synapse) { return is_long_distance(cube, synapse); });
  EXPECT_TRUE(cube == local_cube);
}

TEST(LongDistanceWiring, ProbabilityOneConnectsAllDistantPairs) {
  const CubeParameters parameters{.radius_mm = 5, .fan_out = 1, .long_distance_probability = 1};
  const Cube cube = build_network(make_box_neurons(3, 3, 3), {}, {}, parameters, Random(1));
  EXPECT_EQ(cube.synapses.size(), 27 * 26);
  EXPECT_FALSE(can_overflow(cube, make_dynamics(cube, parameters, 1000)));
}

TEST(LongDistanceWiring, RejectsOverflowAndTooManySynapses) {
  const auto has_key_in_message = testing::ThrowsMessage<InputError>(testing::HasSubstr("`long_distance_probability`"));
  CubeChecker checker;
  checker.check({.long_distance_probability = 0.1}, get_template_neurons(), {});
  EXPECT_THAT([&] { checker.check({.long_distance_probability = 0.5}, get_template_neurons(), {}); },
              has_key_in_message);
  EXPECT_THAT([] { check_cube({.cube_cap = 0, .long_distance_probability = 1}, make_box_neurons(20, 20, 20)); },
              has_key_in_message);
}

}  // namespace
}  // namespace spikestudy
