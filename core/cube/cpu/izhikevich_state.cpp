#include "izhikevich_state.hpp"

#include <algorithm>
#include <array>

namespace spikestudy {

FiringConstants get_firing_constants(FiringType type) {
  // In the order of FiringType.
  constexpr std::array<FiringConstants, 7> constants{{{0.02F, 0.2F, -65, 8, -70},
                                                      {0.02F, 0.2F, -55, 4, -70},
                                                      {0.02F, 0.2F, -50, 2, -70},
                                                      {0.1F, 0.2F, -65, 2, -70},
                                                      {0.02F, 0.25F, -65, 2, -64.4F},
                                                      {0.02F, 0.25F, -65, 0.05F, -64.4F},
                                                      {0.1F, 0.26F, -65, 2, -62.5F}}};
  return constants.at(static_cast<std::size_t>(type));
}

std::vector<float> make_izhikevich_variables(const Cube& cube, const Dynamics& dynamics, const KernelState& state) {
  // The current, in mV per ms, of an input that equals the neuron's threshold.
  constexpr double threshold_current = 40;
  const std::size_t slot_count = state.rows.slot_count;
  std::vector<float> variables(izhikevich_variable_count * slot_count);
  // A padding slot has a bias of 0, which keeps it at the minimum potential.
  std::fill_n(&variables[izhikevich_potential * slot_count], slot_count, izhikevich_min_mv);
  for (std::size_t neuron = 0; neuron < cube.neurons.size(); ++neuron) {
    const auto set_variable = [&](IzhikevichVariable variable, double value) {
      variables[variable * slot_count + state.rows.source_by_neuron[neuron]] = static_cast<float>(value);
    };
    const bool is_inhibitory = cube.inhibitory_flags[neuron];
    const auto constants = get_firing_constants(is_inhibitory ? dynamics.inhibitory_type : dynamics.excitatory_type);
    const double gain = threshold_current / 2 / compute_neuron_threshold(cube, dynamics, neuron);
    set_variable(izhikevich_potential, constants.resting_mv);
    set_variable(izhikevich_recovery, constants.b * constants.resting_mv);
    set_variable(izhikevich_gain, gain);
    set_variable(izhikevich_bias, 70 - gain * compute_neuron_leak(cube, dynamics, neuron));
    set_variable(izhikevich_inhibitory_flag, is_inhibitory ? 1 : 0);
  }
  return variables;
}

}  // namespace spikestudy
