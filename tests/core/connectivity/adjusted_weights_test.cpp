#include "spikestudy/connectivity/adjusted_weights.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>

#include "spikestudy/connectivity/weights.hpp"
#include "support/random_spikes.hpp"
#include "support/scalp_cube.hpp"

namespace spikestudy {
namespace {

TEST(AdjustedWeights, MatchHandComputedValues) {
  // Each channel drives a separate neuron, which fires after one input spike. The weight then increases by 1/16 per
  // sample.
  const std::int32_t first_weight = to_fixed_point(0.75), second_weight = to_fixed_point(1);
  const Cube untrained_cube{.neurons = {{}, {}},
                            .inhibitory_flags = {false, false},
                            .channels = {{}, {}},
                            .synapses = {{2, 0, first_weight}, {3, 1, second_weight}},
                            .input_cap = to_fixed_point(2)};
  const std::vector<Spikes> first_channel_samples{{{0}, {1, 1}}};
  const auto model = train_connectivity_model(untrained_cube, make_spike_stream(first_channel_samples),
                                              {.stdp_rate = 0.0625}, Random(1));
  EXPECT_THAT(model.weights, testing::ElementsAre(0.8125, 1));
  // With shuffled channels, each weight increases by 1/32 on average, so the geometric bias is -0.125 and +0.125.
  EXPECT_THAT(model.adjusted_weights, testing::ElementsAre(0.9375, 0.875));
  EXPECT_EQ(model.weights, compute_channel_weights(model.cube));
  EXPECT_EQ(model.record, (TrainingRecord{2, {1, 0, 1, 0, 0, 0}}));
}

ConnectivityModel train_on_noise(std::size_t sample_count, double gain_at_last_channel) {
  const std::size_t channel_count = test::ten_twenty_channels.size();
  std::vector<double> spike_probabilities(2 * channel_count, 0.1);
  spike_probabilities[channel_count - 1] = spike_probabilities.back() = 0.1 * gain_at_last_channel;
  Random random(1);
  std::vector<Spikes> spikes(sample_count);
  for (Spikes& sample : spikes)
    sample = test::generate_random_spikes(spike_probabilities, 20000 / sample_count, random);
  return train_connectivity_model(test::build_scalp_cube(test::ten_twenty_channels), make_spike_stream(spikes), {},
                                  Random(2));
}

double compute_range(const std::vector<double>& values) { return std::ranges::max(values) - std::ranges::min(values); }

TEST(AdjustedWeights, RemoveGeometricBias) {
  for (const std::size_t sample_count : {4, 40}) {
    const auto model = train_on_noise(sample_count, 1);
    EXPECT_LT(compute_range(model.adjusted_weights), 0.5 * compute_range(model.weights));
    EXPECT_NEAR(std::reduce(model.adjusted_weights.begin(), model.adjusted_weights.end()),
                std::reduce(model.weights.begin(), model.weights.end()), 1e-12);
  }
}

TEST(AdjustedWeights, PreserveSimulatedChannelEffect) {
  const auto weights = train_on_noise(40, 1.3).adjusted_weights;
  EXPECT_EQ(std::ranges::max_element(weights) - weights.begin(), std::ssize(weights) - 1);
}

}  // namespace
}  // namespace spikestudy
