#pragma once

// The fixed-point simulation interface, which simulation.hpp and `spikestudy simulate` use.

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "spikestudy/cube/simulation.hpp"

namespace spikestudy {

/// The maximum delay between two spikes, in time steps, that changes a weight.
constexpr std::int32_t stdp_window = 31;
/// The maximum length of a sample, and of the refractory period, in time steps.
constexpr std::int32_t max_sample_steps = 1 << 29;

/// Fixed-point weight changes, indexed by the delay between two spikes in time steps. Entry 0 is unused and must be 0.
using StdpTable = std::array<std::int32_t, stdp_window + 1>;

/// The neuron and STDP parameters in integers. `threshold` and `refractory_steps` must be positive, and no value may be
/// negative.
struct Dynamics {
  std::int32_t threshold = 1;  ///< In fixed point.
  std::int32_t leak = 0;       ///< In fixed point.
  std::int32_t refractory_steps = 1;
  StdpTable potentiation{};
  StdpTable depression{};
  Method<NeuronModel> model;
  FiringType excitatory_type = FiringType::regular_spiking;
  FiringType inhibitory_type = FiringType::fast_spiking;
};

/// Return the fixed-point threshold and leak of `neuron`: those of `dynamics` times its Cube::neuron_factors, rounded
/// down. The threshold is at least 1. can_overflow() must be false.
std::int32_t compute_neuron_threshold(const Cube& cube, const Dynamics& dynamics, std::size_t neuron);
std::int32_t compute_neuron_leak(const Cube& cube, const Dynamics& dynamics, std::size_t neuron);

/// Converts `parameters` to fixed point. `training_step_count` is the total over all samples and rounds; it affects
/// only the two STDP tables.
Dynamics make_dynamics(const Cube& cube, const CubeParameters& parameters, std::size_t training_step_count);

/// Returns whether any spike pattern could make a potential or a weight overflow int32. The functions below require
/// that it is false, and throw std::length_error for a sample longer than `max_sample_steps`.
bool can_overflow(const Cube& cube, const Dynamics& dynamics);

/// Updates the weights of `cube` by STDP, in `round_count` passes over `samples`.
TrainingRecord train_cube(Cube& cube, const SpikeStream& samples, const Dynamics& dynamics, std::size_t round_count);
inline TrainingRecord train_cube(Cube& cube, std::span<const Spikes> samples, const Dynamics& dynamics,
                                 std::size_t round_count) {
  return train_cube(cube, make_spike_stream(samples), dynamics, round_count);
}
/// Returns each sample's activity in `bin_count` time bins, without learning.
std::vector<Activity> recall_activity(const Cube& cube, std::span<const Spikes> samples, const Dynamics& dynamics,
                                      std::size_t bin_count);
/// Returns the cube neurons that fire in each time step of `sample`, in ascending order, without learning.
Spikes recall_raster(const Cube& cube, const Spikes& sample, const Dynamics& dynamics);

}  // namespace spikestudy
