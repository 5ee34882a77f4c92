#include "spikestudy/cube/health.hpp"

#include <gmock/gmock.h>

#include "support/random_spikes.hpp"
#include "support/scalp_cube.hpp"

namespace spikestudy {
namespace {

CubeHealth train_and_assess_cube(const std::vector<std::string>& channels, double spike_probability,
                                 std::size_t step_count, const CubeParameters& parameters = {}) {
  Cube cube = test::build_scalp_cube(channels, parameters);
  Random random(1);
  const std::vector samples{
      test::generate_random_spikes(std::vector(2 * channels.size(), spike_probability), step_count, random)};
  const TrainingRecord record = train_cube(cube, samples, parameters);
  return assess_cube_health(cube, record, parameters);
}

TEST(CubeHealth, MatchesHandComputedMetrics) {
  const Cube cube{.neurons = {{}, {}},
                  .inhibitory_flags = {false, false},
                  .channels = {{}},
                  .synapses = {{0, 1, 0}, {2, 0, 0}, {2, 1, 4}, {3, 0, 9}, {3, 1, 8}},
                  .input_cap = 9};
  const CubeHealth health = assess_cube_health(cube, {100, {3, 7, 50, 50}}, {});
  EXPECT_EQ(health.firing_rate, 0.05);
  EXPECT_EQ(health.at_bound_fraction, 0.5);
  EXPECT_TRUE(health.is_healthy());
  EXPECT_EQ(assess_cube_health(cube, {0, {0, 0, 0, 0}}, {}).condition, CubeCondition::silent);
}

TEST(CubeHealth, TypicalTrainingIsHealthy) {
  EXPECT_EQ(train_and_assess_cube(test::ten_twenty_channels, 0.14, 5000).advice, "");
  EXPECT_EQ(train_and_assess_cube(test::ten_twenty_channels, 0.14, 125).advice, "");
  EXPECT_EQ(train_and_assess_cube({"Oz"}, 0.02, 2000).advice, "");
}

TEST(CubeHealth, WeightsDoNotSaturateWithThousandsOfVoxels) {
  const std::vector<Position> voxels = scale_to_bounds(make_box_neurons(17, 17, 17), get_template_neurons());
  std::vector<std::string> names(voxels.size());
  for (std::size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i);
  Cube cube = build_network(get_template_neurons(), voxels, names, {}, Random(1));
  Random random(1);
  const std::vector samples{test::generate_random_spikes(std::vector(2 * voxels.size(), 0.13), 300, random)};
  const TrainingRecord record = train_cube(cube, samples, CubeParameters{});
  const CubeHealth health = assess_cube_health(cube, record, {});
  EXPECT_EQ(health.advice, "");
  EXPECT_LT(health.at_bound_fraction, 0.05);
}

TEST(CubeHealth, AdviceNamesParameterForEachCondition) {
  const auto has_condition = [](CubeCondition condition, const char* advice) {
    return testing::AllOf(testing::Field(&CubeHealth::condition, condition),
                          testing::Field(&CubeHealth::advice, testing::HasSubstr(advice)));
  };
  EXPECT_THAT(train_and_assess_cube(test::ten_twenty_channels, 0.14, 1000, {.threshold = 5, .leak = 0.2}),
              has_condition(CubeCondition::silent, "lower `cube.threshold`"));
  EXPECT_THAT(train_and_assess_cube(test::ten_twenty_channels, 0.14, 1000, {.threshold = 0.005}),
              has_condition(CubeCondition::saturated, "raise `cube.threshold`"));
  EXPECT_THAT(train_and_assess_cube(test::ten_twenty_channels, 0.14, 1000, {.learning = 1000}),
              has_condition(CubeCondition::weights_at_bound, "lower `cube.learning`"));
}

}  // namespace
}  // namespace spikestudy
