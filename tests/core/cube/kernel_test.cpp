#include "spikestudy/cube/kernel.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "../../../core/cube/cpu/batch_simulator.hpp"
#include "reference_model.hpp"
#include "simd_targets.hpp"
#include "support/random_spikes.hpp"

namespace spikestudy {
namespace {

template <class T>
T choose_value(std::initializer_list<T> values, Random& random) {
  return values.begin()[random.draw_index(values.size())];
}

std::int32_t draw_integer(std::int32_t max_value, Random& random) {
  return static_cast<std::int32_t>(random.draw_index(max_value + 1));
}

/// Replaces the synapses of each OFF neuron by those of its ON neuron with negated weights, as with mixed inputs.
void make_inputs_antisymmetric(Cube& cube) {
  const auto channel_count = static_cast<std::uint32_t>(cube.channels.size());
  std::erase_if(cube.synapses,
                [&](const Synapse& synapse) { return synapse.pre >= cube.neurons.size() + channel_count; });
  const std::span<const Synapse> on_synapses = cube.get_input_synapses();
  for (const auto& [pre, post, weight] : std::vector(on_synapses.begin(), on_synapses.end()))
    cube.synapses.push_back({pre + channel_count, post, -weight});
}

/// Returns a random cube that covers the edge cases: self-synapses, empty rows, long rows, neurons at the same
/// position, weights at their bounds, and signed inputs.
Cube make_random_cube(std::int32_t unit, Random& random) {
  Cube cube{.neurons = std::vector<Position>(choose_value({1, 2, 7, 8, 9, 31, 64, 65, 130, 300}, random)),
            .channels = std::vector<Position>(choose_value({1, 3, 33}, random)),
            .cube_cap = unit / choose_value({2, 5}, random),
            .input_cap = unit};
  for (Position& position : cube.neurons) {
    for (const auto axis : position_axes) position.*axis = draw_integer(4, random);
    cube.inhibitory_flags.push_back(random.draw_uniform() < 0.2);
  }
  for (std::uint32_t pre = 0; pre < cube.get_source_count(); ++pre) {
    const double mean_target_count = random.draw_uniform() < 0.02 ? 1000 : choose_value({0, 2, 8}, random);
    const std::int32_t cap = cube.get_weight_cap(pre);
    for (std::uint32_t post = 0; post < cube.neurons.size(); ++post) {
      if (random.draw_uniform() * static_cast<double>(cube.neurons.size()) >= mean_target_count) continue;
      const std::int32_t weight = choose_value({0, cap, draw_integer(cap, random), draw_integer(cap, random)}, random);
      cube.synapses.push_back({pre, post, cube.is_inhibitory(pre) ? -2 * weight : weight});
    }
  }
  if (random.draw_uniform() < 0.3) {
    for (Synapse& synapse : std::span(cube.synapses).last(cube.get_input_synapses().size()))
      synapse.weight *= choose_value({1, -1}, random);
  }
  return cube;
}

Dynamics make_random_dynamics(std::int32_t unit, Random& random) {
  Dynamics dynamics{.threshold = choose_value({1, unit / 3, unit, 2 * unit}, random),
                    .leak = choose_value({0, unit / 200, unit / 10}, random),
                    .refractory_steps = choose_value({1, 1, 2, 6, 6, 30, 31, 32, 50}, random)};
  const std::int32_t max_value = choose_value({unit / 500, unit / 20, unit}, random);
  for (std::int32_t delay = 1; delay <= stdp_window; ++delay) {
    dynamics.potentiation[delay] = draw_integer(max_value, random);
    dynamics.depression[delay] = draw_integer(max_value, random);
  }
  return dynamics;
}

/// The ON and OFF neuron of a channel fire independently, so they can fire in the same step.
std::vector<Spikes> make_random_samples(const Cube& cube, std::size_t sample_count, Random& random) {
  std::vector<Spikes> samples(sample_count);
  for (Spikes& sample : samples) {
    std::vector<double> spike_probabilities(2 * cube.channels.size());
    for (double& probability : spike_probabilities) probability = choose_value({0.0, 0.03, 0.03, 0.3, 1.0}, random);
    sample =
        test::generate_random_spikes(spike_probabilities, choose_value({0, 1, 2, 31, 32, 33, 70, 150}, random), random);
  }
  return samples;
}

/// Compares training and recall with the reference model on all SIMD targets, for `case_count` random cubes to which
/// `modify_cube(cube, random)` is applied. Returns the number of cubes that training changed.
template <class CubeModifier>
std::size_t compare_with_reference_model(std::size_t case_count, std::size_t sample_count,
                                         const CubeModifier& modify_cube, const NeuronModel& model = lif_neuron) {
  std::size_t changed_model_count = 0;
  for (std::uint64_t seed = 0; seed < case_count; ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    const std::int32_t unit = choose_value({10, 1 << 15, 1 << 20, 1 << 25}, random);
    Cube untrained_cube = make_random_cube(unit, random);
    modify_cube(untrained_cube, random);
    Dynamics dynamics = make_random_dynamics(unit, random);
    dynamics.model = model;
    dynamics.excitatory_type = static_cast<FiringType>(seed % 7);
    dynamics.inhibitory_type = static_cast<FiringType>(seed / 7 % 7);
    const std::vector<Spikes> samples = make_random_samples(untrained_cube, sample_count, random);
    const std::size_t round_count = choose_value({1, 2}, random), bin_count = choose_value({1, 3, 40}, random);
    EXPECT_FALSE(can_overflow(untrained_cube, dynamics));

    Cube expected_cube = untrained_cube;
    TrainingRecord expected_record{.spike_counts = std::vector<std::uint64_t>(untrained_cube.get_source_count())};
    for (std::size_t i = 0; i < round_count * samples.size(); ++i) {
      const Spikes& sample = samples[i % samples.size()];
      for (const std::uint32_t neuron : test::run_reference_model(expected_cube, sample, dynamics, true).neurons)
        ++expected_record.spike_counts[neuron];
      for (const std::uint32_t input : sample.neurons)
        ++expected_record.spike_counts[untrained_cube.neurons.size() + input];
      expected_record.step_count += sample.get_step_count();
    }
    std::vector<Activity> expected_activities;
    Spikes last_raster;
    for (const Spikes& sample : samples) {
      last_raster = test::run_reference_model(expected_cube, sample, dynamics, false);
      expected_activities.push_back(test::compute_activity(last_raster, untrained_cube.neurons.size(), bin_count));
    }
    changed_model_count += expected_cube != untrained_cube;

    test::run_on_all_simd_targets([&] {
      Cube cube = untrained_cube;
      EXPECT_TRUE(train_cube(cube, samples, dynamics, round_count) == expected_record);
      EXPECT_TRUE(cube == expected_cube);
      EXPECT_TRUE(recall_activity(expected_cube, samples, dynamics, bin_count) == expected_activities);
      EXPECT_TRUE(recall_raster(expected_cube, samples.back(), dynamics) == last_raster);
    });
    if (testing::Test::HasFailure()) break;
  }
  return changed_model_count;
}

TEST(Kernel, MatchesReferenceModelOnAllSimdTargets) {
  EXPECT_GT(compare_with_reference_model(300, 3, [](Cube&, Random&) {}), 150);
}

TEST(Kernel, MatchesReferenceModelWithAntisymmetricInputs) {
  EXPECT_GT(compare_with_reference_model(200, 5, [](Cube& cube, Random&) { make_inputs_antisymmetric(cube); }), 50);
}

TEST(Kernel, MatchesReferenceModelWithOneAsymmetricInputWeight) {
  compare_with_reference_model(50, 3, [](Cube& cube, Random& random) {
    make_inputs_antisymmetric(cube);
    const std::span<Synapse> input_synapses = std::span(cube.synapses).last(cube.get_input_synapses().size());
    if (!input_synapses.empty()) input_synapses[random.draw_index(input_synapses.size())].weight /= -2;
  });
}

TEST(Kernel, MatchesReferenceModelWithManySamples) {
  for (const std::size_t sample_count : {17, 51}) compare_with_reference_model(40, sample_count, [](Cube&, Random&) {});
}

TEST(Kernel, MatchesReferenceModelWithIzhikevichNeurons) {
  EXPECT_GT(compare_with_reference_model(70, 3, [](Cube&, Random&) {}, izhikevich_neuron), 35);
  EXPECT_GT(compare_with_reference_model(
                49, 3, [](Cube& cube, Random&) { make_inputs_antisymmetric(cube); }, izhikevich_neuron),
            10);
}

TEST(Kernel, MatchesReferenceModelWithNeuronFactors) {
  const auto add_factors = [](Cube& cube, Random& random) {
    const auto draw_factor = [&] { return 1 + draw_integer(to_fixed_point(2), random); };
    while (cube.neuron_factors.size() < cube.neurons.size())
      cube.neuron_factors.push_back({draw_factor(), draw_factor()});
    if (random.draw_uniform() < 0.3) make_inputs_antisymmetric(cube);
  };
  // With 18 samples, a cube without factors could use batch recall.
  for (const NeuronModel* model : NeuronModel::get_registry())
    EXPECT_GT(compare_with_reference_model(16, 18, add_factors, *model), 6);
}

/// Compares recall_activity() and a BatchSimulator of each width with the reference model on all SIMD targets. The
/// simulator is called directly, because recall_activity() uses it only where it is faster. Returns whether any
/// simulator supports the case.
bool compare_batches_with_reference_model(Cube cube, std::span<const Spikes> samples, const Dynamics& dynamics,
                                          std::size_t bin_count) {
  EXPECT_FALSE(can_overflow(cube, dynamics));
  std::vector<Activity> expected_activities;
  for (const Spikes& sample : samples) {
    const Spikes raster = test::run_reference_model(cube, sample, dynamics, false);
    expected_activities.push_back(test::compute_activity(raster, cube.neurons.size(), bin_count));
  }
  std::vector<std::uint32_t> slot_by_neuron(cube.neurons.size());
  std::iota(slot_by_neuron.rbegin(), slot_by_neuron.rend(), 0);
  std::vector<const Spikes*> sample_pointers(samples.size());
  std::iota(sample_pointers.begin(), sample_pointers.end(), samples.data());
  bool is_supported = false;
  test::run_on_all_simd_targets([&] {
    EXPECT_TRUE(recall_activity(cube, samples, dynamics, bin_count) == expected_activities);
    for (const std::size_t sample_count : {16, 32}) {
      const BatchPass pass = dynamics.model->select_batch_pass(sample_count);
      if (!BatchSimulator::can_simulate(cube, dynamics, pass)) continue;
      is_supported = true;
      BatchSimulator simulator(cube, dynamics, pass, slot_by_neuron);
      std::vector<Activity> activities;
      while (activities.size() < samples.size()) {
        const std::span batch =
            std::span(sample_pointers)
                .subspan(activities.size(), std::min(pass.sample_count, samples.size() - activities.size()));
        std::ranges::move(simulator.recall_samples(batch, bin_count), std::back_inserter(activities));
      }
      EXPECT_TRUE(activities == expected_activities);
    }
  });
  return is_supported;
}

/// Returns whether the CPU has an instruction set with byte shuffles, which batch recall requires.
bool has_batch_pass() { return lif_neuron.select_batch_pass(1).run_step != nullptr; }

TEST(BatchRecall, MatchesReferenceModel) {
  if (!has_batch_pass()) GTEST_SKIP();
  std::size_t supported_case_count = 0;
  for (std::uint64_t seed = 0; seed < 80 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    Random random(seed);
    // With the two largest units, weights just fit in a table entry or just exceed it.
    const std::int32_t unit = choose_value({10, 1 << 15, 1 << 22, (1 << 24) - 1, 1 << 24}, random);
    Cube cube = make_random_cube(unit, random);
    if (seed % 3 == 0) make_inputs_antisymmetric(cube);
    const Dynamics dynamics = make_random_dynamics(unit, random);
    const std::vector<Spikes> samples = make_random_samples(cube, choose_value({1, 15, 33}, random), random);
    supported_case_count +=
        compare_batches_with_reference_model(cube, samples, dynamics, choose_value({1, 3, 40}, random));
  }
  EXPECT_GT(supported_case_count, 60);
}

/// Returns one neuron with a synapse of `weight` from each input neuron of `channel_count` channels.
Cube make_convergent_cube(std::uint32_t channel_count, std::int32_t weight) {
  Cube cube{.neurons = {{}},
            .inhibitory_flags = {false},
            .channels = std::vector<Position>(channel_count),
            .input_cap = weight};
  for (std::uint32_t input = 0; input < 2 * channel_count; ++input) cube.synapses.push_back({1 + input, 0, weight});
  return cube;
}

TEST(BatchRecall, CountsBeyondOneByteOfSteps) {
  if (!has_batch_pass()) GTEST_SKIP();
  Random random(1);
  std::vector<Spikes> samples;
  for (const double probability : {1.0, 0.5, 0.01, 0.003, 0.0}) {
    for (const std::size_t step_count : {254, 255, 256, 511, 1100})
      samples.push_back(test::generate_random_spikes(std::vector(2, probability), step_count, random));
  }
  for (const std::int32_t refractory_steps : {1, 255, 256}) {
    for (const std::size_t bin_count : {1, 2}) {
      EXPECT_EQ(compare_batches_with_reference_model(make_convergent_cube(1, 1), samples,
                                                     {.threshold = 2, .refractory_steps = refractory_steps}, bin_count),
                refractory_steps <= 255);
    }
  }
}

TEST(BatchRecall, SumsUpTo255QuadsPerNeuron) {
  if (!has_batch_pass()) GTEST_SKIP();
  Random random(1);
  constexpr std::int32_t weight = 0x3FFF;  // The sum of four weights nearly fills the two lower planes.
  for (const std::int32_t channel_count : {510, 511}) {
    const std::vector samples(17, test::generate_random_spikes(std::vector(2 * std::size_t{510}, 1.0), 10, random));
    for (const std::int32_t threshold : {1020 * weight, 1020 * weight + 1}) {
      EXPECT_EQ(compare_batches_with_reference_model(make_convergent_cube(channel_count, weight), samples,
                                                     {.threshold = threshold}, 1),
                channel_count == 510);
    }
  }
}

TEST(Kernel, DetectsOverflowAtInt32Limit) {
  constexpr std::int32_t half_range = 1 << 30;
  Cube cube{.neurons = {{}, {}},
            .inhibitory_flags = {false, true},
            .channels = {{}},
            .synapses = {{1, 0, -half_range}, {2, 0, 0}},
            .input_cap = half_range};
  EXPECT_FALSE(
      can_overflow(cube, {.threshold = half_range - 1, .leak = half_range - 1, .potentiation = {0, half_range - 1}}));
  EXPECT_TRUE(can_overflow(cube, {.threshold = half_range}));
  EXPECT_TRUE(can_overflow(cube, {.leak = half_range + 1}));
  EXPECT_TRUE(can_overflow(cube, {.potentiation = {0, half_range}}));
  cube.neuron_factors = {{.threshold = to_fixed_point(2)}, {.leak = to_fixed_point(4)}};
  EXPECT_FALSE(can_overflow(cube, {.threshold = half_range / 2 - 1, .leak = half_range / 4 - 1}));
  EXPECT_TRUE(can_overflow(cube, {.threshold = half_range / 2}));
  EXPECT_TRUE(can_overflow(cube, {.leak = half_range / 4}));
}

}  // namespace
}  // namespace spikestudy
