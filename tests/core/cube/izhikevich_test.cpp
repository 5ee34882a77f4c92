#include <gtest/gtest.h>

#include <numeric>

#include "reference_model.hpp"
#include "support/random_spikes.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t single_neuron_step_count = 2000;

/// Returns the steps in which one neuron fires if it receives `current`, in mV per ms, in every step.
std::vector<int> simulate_single_neuron(FiringType type, double current) {
  const std::int32_t weight = to_fixed_point(current / 40);
  const Cube cube{.neurons = {{}},
                  .inhibitory_flags = {false},
                  .channels = {{}},
                  .synapses = {{1, 0, weight}},
                  .input_cap = weight};
  Random random(1);
  const Spikes input = test::generate_random_spikes(std::vector{1.0, 0.0}, single_neuron_step_count, random);
  const Spikes raster = recall_raster(
      cube, input, Dynamics{.threshold = to_fixed_point(1), .model = izhikevich_neuron, .excitatory_type = type});
  std::vector<int> spike_steps;
  for (std::size_t step = 0; step < raster.get_step_count(); ++step) {
    if (!raster.at(step).empty()) spike_steps.push_back(static_cast<int>(step));
  }
  return spike_steps;
}

std::vector<int> compute_spike_intervals(FiringType type) {
  std::vector<int> intervals = simulate_single_neuron(type, 10);
  std::adjacent_difference(intervals.begin(), intervals.end(), intervals.begin());
  return {intervals.begin() + 1, intervals.end()};
}

/// Integrates the published equations in double precision.
double count_reference_spikes(FiringType type, double current) {
  auto [a, b, c, d, v, u, has_fired] = test::ReferenceIzhikevichNeuron<double>(type);
  double spike_count = 0;
  for (std::size_t step = 0; step < single_neuron_step_count; ++step) {
    for (int half_step = 0; half_step < 2; ++half_step)
      v = std::min(30.0, v + 0.5 * (0.04 * v * v + 5 * v + 140 - u + current));
    u += a * (b * v - u);
    if (v < 30) continue;
    v = c;
    u += d;
    ++spike_count;
  }
  return spike_count;
}

TEST(IzhikevichNeuron, SpikeCountsMatchDoublePrecisionReference) {
  for (std::size_t type_index = 0; type_index < choices(FiringType{}).size(); ++type_index) {
    const auto type = static_cast<FiringType>(type_index);
    SCOPED_TRACE(get_enum_name(type));
    EXPECT_TRUE(simulate_single_neuron(type, 0).empty());
    for (const double current : {5.0, 10.0, 20.0}) {
      const double expected_count = count_reference_spikes(type, current);
      EXPECT_GT(expected_count, 15);
      EXPECT_NEAR(static_cast<double>(simulate_single_neuron(type, current).size()), expected_count,
                  0.05 * expected_count);
    }
  }
}

TEST(IzhikevichNeuron, RegularSpikingAdaptsToConstantInterval) {
  const auto intervals = compute_spike_intervals(FiringType::regular_spiking);
  const auto [min_interval, max_interval] = std::ranges::minmax(std::span(intervals).subspan(2));
  EXPECT_LT(intervals.front(), 0.7 * min_interval);
  EXPECT_GE(min_interval, 40);
  EXPECT_LE(max_interval, 50);
}

TEST(IzhikevichNeuron, IntrinsicallyBurstingHasOneInitialBurst) {
  const auto intervals = compute_spike_intervals(FiringType::intrinsically_bursting);
  EXPECT_LE(intervals.front(), 8);
  EXPECT_GE(std::ranges::min(std::span(intervals).subspan(2)), 25);
}

TEST(IzhikevichNeuron, ChatteringRepeatsBursts) {
  const auto intervals = compute_spike_intervals(FiringType::chattering);
  const auto gap_count = std::ranges::count_if(intervals, [](int interval) { return interval >= 30; });
  const auto burst_interval_count = std::ranges::count_if(intervals, [](int interval) { return interval <= 10; });
  EXPECT_GE(gap_count, 25);
  EXPECT_GE(burst_interval_count, 2 * gap_count);
}

TEST(IzhikevichNeuron, FastSpikingHasShortIntervals) {
  EXPECT_LE(std::ranges::max(compute_spike_intervals(FiringType::fast_spiking)), 15);
}

}  // namespace
}  // namespace spikestudy
