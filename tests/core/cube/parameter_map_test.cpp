#include "spikestudy/cube/parameter_map.hpp"

#include <gmock/gmock.h>

#include "spikestudy/common/error.hpp"

namespace spikestudy {
namespace {

using testing::ElementsAre;

TEST(ParameterMap, ScoresAreClampedZScoresAtAnyScale) {
  for (const double scale : {1.0, 1e-300, 1e300})
    EXPECT_THAT(compute_map_scores(std::vector<double>{scale, NAN, 2 * scale, 3 * scale}),
                ElementsAre(-1.225, 0, 0, 1.225));
  std::vector<double> values(100);
  values.back() = 1;
  EXPECT_EQ(compute_map_scores(values).back(), 3);
}

TEST(ParameterMap, UniformValuesHaveNoScores) {
  for (const double value : {0.0, 0.1, -7.0})
    EXPECT_TRUE(compute_map_scores(std::vector<double>{value, NAN, value, value * (1 + 1e-7)}).empty());
}

TEST(ParameterMap, NeuronTakesNearestValueWithinMaxDistance) {
  const std::vector<Position> neurons{{1, 0, 0}, {5, 0, 0}, {30, 0, 0}, {31, 0, 0}}, positions{{0, 0, 0}, {10, 0, 0}};
  EXPECT_THAT(find_nearest_values(neurons, positions, std::vector{2.0, 4.0}), ElementsAre(2, 3, 4, testing::IsNan()));
}

Cube build_mapped_cube(CubeParameters parameters, const std::vector<double>& map_scores) {
  parameters.fan_out = 1;
  return build_network(make_box_neurons(2, 1, 1), {}, {}, parameters, Random(1), map_scores);
}

TEST(ParameterMap, FactorsFollowStrengthsAndSurviveSerialization) {
  const Cube cube = build_mapped_cube({.map_threshold = 1, .map_leak = -2}, {-1, 1});
  EXPECT_THAT(cube.neuron_factors, ElementsAre(NeuronFactors{1 << 23, 1 << 26}, NeuronFactors{1 << 25, 1 << 22}));
  EXPECT_EQ(deserialize_cube(serialize_cube(cube)), cube);
  EXPECT_EQ(build_mapped_cube({.map_threshold = 0, .map_leak = 0}, {-1, 1}), build_mapped_cube({}, {}));
}

TEST(ParameterMap, RejectsThresholdBeyondRange) {
  EXPECT_THAT([] { build_mapped_cube({.threshold = 2, .map_threshold = -2}, {-3, 1}); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("`map_threshold`")));
}

}  // namespace
}  // namespace spikestudy
