#include "spikestudy/cube/simulation.hpp"

#include <gmock/gmock.h>

#include "spikestudy/cube/kernel.hpp"

namespace spikestudy {
namespace {

using testing::ElementsAre;

/// Returns a cube of one neuron, which reaches the default threshold after two spikes of its ON input.
Cube make_single_neuron_cube() {
  return {.neurons = {{}},
          .inhibitory_flags = {false},
          .channels = {{}},
          .synapses = {{1, 0, to_fixed_point(0.3)}},
          .input_cap = to_fixed_point(0.5)};
}

/// Spikes of the ON input in steps 0, 1 and 5 of 10.
const Spikes three_spikes{{0, 0, 0}, {1, 2, 2, 2, 2, 3, 3, 3, 3, 3}};

TEST(Simulation, ScalesStdpTablesByTrainingLength) {
  const Dynamics dynamics = make_dynamics(make_single_neuron_cube(), {.depression_ratio = 2}, 16000);
  EXPECT_EQ(dynamics.threshold, 8388608);
  EXPECT_EQ(dynamics.leak, 33554);
  EXPECT_EQ(dynamics.potentiation[1], 5243);  // 2^24 * 5 / 16000
  EXPECT_EQ(dynamics.potentiation[11], 1929);
  EXPECT_EQ(dynamics.potentiation[31], 261);
  EXPECT_EQ(dynamics.depression[1], 10486);
}

TEST(Simulation, ClampsStdpTablesToPreventOverflow) {
  const Dynamics dynamics = make_dynamics(make_single_neuron_cube(), {.learning = 10000, .depression_ratio = 10}, 1);
  EXPECT_EQ(dynamics.depression[31], make_single_neuron_cube().input_cap);
  EXPECT_FALSE(can_overflow(make_single_neuron_cube(), dynamics));
}

TEST(Simulation, AppliesOnePotentiationAndOneDepression) {
  // The neuron fires in step 2: one step after an input spike, and three steps before the next.
  Cube cube = make_single_neuron_cube();
  const TrainingRecord record = train_cube(cube, std::vector{three_spikes}, {.stdp_rate = 0.01});
  EXPECT_EQ(cube.synapses[0].weight,
            to_fixed_point(0.3) + to_fixed_point(0.01) - to_fixed_point(0.01 * std::exp(-0.2)));
  EXPECT_EQ(record, (TrainingRecord{10, {1, 3, 0}}));
}

TEST(Simulation, DividesLearningAcrossRounds) {
  Cube two_round_cube = make_single_neuron_cube(), fixed_rate_cube = make_single_neuron_cube();
  EXPECT_EQ(train_cube(two_round_cube, std::vector{three_spikes}, {.learning = 0.2, .rounds = 2}).step_count, 20);
  train_cube(fixed_rate_cube, std::vector{three_spikes, three_spikes}, {.stdp_rate = 0.01});
  EXPECT_EQ(two_round_cube, fixed_rate_cube);
}

TEST(Simulation, RecallCountsSpikesPerBin) {
  EXPECT_THAT(recall_activity(make_single_neuron_cube(), std::vector{three_spikes}, CubeParameters{}, 5),
              ElementsAre(Activity{10, 5, {0, 1, 0, 0, 0}, {2}}));
  EXPECT_THAT(recall_raster(make_single_neuron_cube(), three_spikes, CubeParameters{}).at(2), ElementsAre(0));
}

}  // namespace
}  // namespace spikestudy
