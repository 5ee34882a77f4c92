#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "spikestudy/common/method.hpp"

namespace spikestudy {

struct BatchState;
struct Cube;
struct Dynamics;
struct KernelState;

/// Begins a time step for all neurons: updates their potentials, shifts the step into their spike histories, and writes
/// the slots that fire to `spike_list`. Then adds `state.step_drives`, unless it is null, to the potentials. Returns
/// the part of `spike_list` that it filled.
using UpdatePass = std::span<const std::uint32_t> (*)(KernelState& state, const Dynamics& dynamics,
                                                      std::uint32_t* spike_list);

/// Recalls a batch of samples at once, one in each vector lane.
struct BatchPass {
  /// Delivers the spikes of the previous step, updates all neurons, and stores and counts their spikes. Null if the
  /// neuron model or the instruction set has no batch pass.
  void (*run_step)(BatchState& state, const Dynamics& dynamics) = nullptr;
  std::size_t sample_count = 1;        ///< The number of samples in a full batch.
  std::size_t neurons_per_vector = 1;  ///< A vector has `sample_count` byte lanes for each of these neurons.
  /// The approximate time of `run_step`, which decides whether a batch is faster than its samples one at a time.
  double cycles_per_synapse = 0;
};

/// Describes one neuron model. Spike delivery and STDP are the same for all models.
struct NeuronModel {
  MethodInfo info;
  /// Returns the update pass for the widest instruction set that the CPU supports.
  UpdatePass (*select_update_pass)();
  /// Returns the batch pass that suits `sample_count` samples. A model need not have one.
  BatchPass (*select_batch_pass)(std::size_t sample_count) = [](std::size_t) { return BatchPass{}; };
  /// Returns KernelState::model_variables at the start of a sample. Null if the model has no such variables.
  std::vector<float> (*make_initial_variables)(const Cube& cube, const Dynamics& dynamics,
                                               const KernelState& state) = nullptr;
  /// Returns the bounds of a potential apart from one step's synaptic input, for the overflow checks. They have the
  /// unit of `threshold` and `leak`.
  Range (*get_potential_range)(double threshold, double leak) = [](double threshold, double leak) {
    return between(-leak, threshold);
  };
  /// Returns the highest firing rate that input can cause, in spikes per step, against which saturation is measured. By
  /// default, a neuron accepts input again `refractory_steps` after a spike, and can fire in the step after that.
  double (*get_max_firing_rate)(int refractory_steps) = [](int refractory_steps) {
    return 1.0 / (refractory_steps + 1);
  };
  double relative_cost = 1;  ///< The simulation time relative to that of `lif_neuron`.

  static std::span<const NeuronModel* const> get_registry();
};
extern const NeuronModel lif_neuron, izhikevich_neuron;

/// The firing types of Izhikevich (2003).
enum class FiringType {
  regular_spiking,
  intrinsically_bursting,
  chattering,
  fast_spiking,
  low_threshold_spiking,
  thalamo_cortical,
  resonator
};
inline Choices choices(FiringType) {
  return {"regular_spiking",       "intrinsically_bursting", "chattering", "fast_spiking",
          "low_threshold_spiking", "thalamo_cortical",       "resonator"};
}

}  // namespace spikestudy
