#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "spikestudy/cube/kernel.hpp"

namespace spikestudy::test {

/// The Izhikevich neuron of docs/method/neurons.md, in the floating-point type `Real`.
template <class Real>
struct ReferenceIzhikevichNeuron {
  explicit ReferenceIzhikevichNeuron(FiringType type) {
    constexpr std::array<std::array<double, 5>, 7> constants{{{0.02, 0.2, -65, 8, -70},
                                                              {0.02, 0.2, -55, 4, -70},
                                                              {0.02, 0.2, -50, 2, -70},
                                                              {0.1, 0.2, -65, 2, -70},
                                                              {0.02, 0.25, -65, 2, -64.4},
                                                              {0.02, 0.25, -65, 0.05, -64.4},
                                                              {0.1, 0.26, -65, 2, -62.5}}};
    const auto get_constant = [&](std::size_t i) {
      return static_cast<Real>(constants.at(static_cast<std::size_t>(type))[i]);
    };
    a = get_constant(0);
    b = get_constant(1);
    c = get_constant(2);
    d = get_constant(3);
    v = get_constant(4);
    u = b * v;
  }

  /// Returns whether the neuron fires. All arguments are in fixed point.
  bool run_step(std::int64_t input, std::int64_t threshold, std::int64_t leak) {
    const double gain = 20 / static_cast<double>(threshold);
    const auto bias = static_cast<Real>(70 - gain * static_cast<double>(leak));
    const Real offset = static_cast<Real>(input) * static_cast<Real>(gain) + bias - u / 2;
    for (int half_step = 0; half_step < 2; ++half_step)
      v = std::clamp<Real>(v * (v * static_cast<Real>(0.02) + static_cast<Real>(3.5)) + offset, -100, 30);
    u += a * (b * v - u);
    has_fired = v == 30 && !has_fired;
    if (!has_fired) return false;
    v = c;
    u += d;
    return true;
  }

  Real a, b, c, d, v, u;
  bool has_fired = false;
};

/// A direct scalar implementation of the dynamics in docs/method/model.md. Returns the spikes of the cube neurons.
/// Updates the weights of `cube` if `should_learn` is true.
inline Spikes run_reference_model(Cube& cube, const Spikes& sample, const Dynamics& dynamics, bool should_learn) {
  const auto get_table_entry = [](const StdpTable& table, std::int64_t delay) {
    return delay <= 31 ? table[delay] : 0;
  };
  std::vector<std::int64_t> potentials(cube.neurons.size());
  std::vector<std::int64_t> last_spike_steps(cube.get_source_count(), -(std::int64_t{1} << 40));
  const bool has_signed_inputs = cube.has_signed_inputs();
  std::vector<ReferenceIzhikevichNeuron<float>> izhikevich_neurons;
  izhikevich_neurons.reserve(cube.inhibitory_flags.size());
  for (const bool is_inhibitory : cube.inhibitory_flags)
    izhikevich_neurons.emplace_back(is_inhibitory ? dynamics.inhibitory_type : dynamics.excitatory_type);
  const bool is_izhikevich = dynamics.model == izhikevich_neuron;
  Spikes raster;
  for (std::int64_t t = 0; t < std::ssize(sample.step_ends); ++t) {
    std::vector<char> is_firing(cube.get_source_count());
    for (std::uint32_t neuron = 0; neuron < potentials.size(); ++neuron) {
      const NeuronFactors factors = cube.neuron_factors.empty() ? NeuronFactors() : cube.neuron_factors[neuron];
      const auto threshold = std::max<std::int64_t>(1, std::int64_t{dynamics.threshold} * factors.threshold >> 24);
      const std::int64_t leak = std::int64_t{dynamics.leak} * factors.leak >> 24;
      if (is_izhikevich) {
        if (!izhikevich_neurons[neuron].run_step(std::exchange(potentials[neuron], 0), threshold, leak)) continue;
      } else {
        potentials[neuron] = std::max<std::int64_t>(0, potentials[neuron] - leak);
        if (potentials[neuron] < threshold) continue;
      }
      potentials[neuron] = 0;
      is_firing[neuron] = true;
      raster.neurons.push_back(neuron);
    }
    raster.finish_step();
    for (const std::uint32_t input : sample.at(t)) is_firing[potentials.size() + input] = true;

    for (auto& [pre, post, weight] : cube.synapses) {
      const bool is_plastic = should_learn && !cube.is_inhibitory(pre) && !(cube.is_input(pre) && has_signed_inputs);
      if (is_plastic && is_firing[post] && last_spike_steps[pre] > last_spike_steps[post]) {
        weight = std::min(cube.get_weight_cap(pre),
                          weight + get_table_entry(dynamics.potentiation, t - last_spike_steps[pre]));
      }
      const bool is_refractory = is_firing[post] || t - last_spike_steps[post] < dynamics.refractory_steps;
      if (is_firing[pre] && (is_izhikevich || !is_refractory)) potentials[post] += weight;
      if (is_plastic && is_firing[pre] && last_spike_steps[post] > last_spike_steps[pre])
        weight = std::max(0, weight - get_table_entry(dynamics.depression, t - last_spike_steps[post]));
    }
    for (std::size_t source = 0; source < last_spike_steps.size(); ++source)
      last_spike_steps[source] = is_firing[source] ? t : last_spike_steps[source];
  }
  return raster;
}

inline Activity compute_activity(const Spikes& raster, std::size_t neuron_count, std::size_t bin_count) {
  Activity activity{raster.get_step_count(), bin_count, std::vector<std::uint32_t>(bin_count * neuron_count),
                    std::vector<std::int32_t>(neuron_count, -1)};
  for (std::size_t step = raster.get_step_count(); step-- > 0;) {
    for (const std::uint32_t neuron : raster.at(step)) {
      ++activity.spike_counts[step * bin_count / raster.get_step_count() * neuron_count + neuron];
      activity.first_spike_steps[neuron] = static_cast<std::int32_t>(step);
    }
  }
  return activity;
}

}  // namespace spikestudy::test
