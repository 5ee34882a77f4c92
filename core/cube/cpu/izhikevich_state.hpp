#pragma once

#include <vector>

#include "kernel_state.hpp"

namespace spikestudy {

/// The potential is clamped to this range, so no input can cause an overflow.
constexpr float izhikevich_min_mv = -100, izhikevich_peak_mv = 30;

/// The constants of a firing type, with the names that Izhikevich (2003) gives them.
struct FiringConstants {
  float a, b, c, d;
  float resting_mv;
};
FiringConstants get_firing_constants(FiringType type);

/// The arrays in KernelState::model_variables, each with one element per slot.
enum IzhikevichVariable : std::size_t {
  izhikevich_potential,
  izhikevich_recovery,
  izhikevich_gain,  ///< Half of the current per fixed-point unit of input.
  izhikevich_bias,  ///< Half of the sum of the constant 140 and the negative leak current.
  izhikevich_inhibitory_flag,
  izhikevich_variable_count
};

/// Implements NeuronModel::make_initial_variables.
std::vector<float> make_izhikevich_variables(const Cube& cube, const Dynamics& dynamics, const KernelState& state);

}  // namespace spikestudy
