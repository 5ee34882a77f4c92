#pragma once

// Batch recall simulates 16 or 32 samples at once, one in each byte lane of a vector. Each neuron sums its incoming
// weights by table lookup (synapse_columns.hpp), so the cost of a step does not depend on the number of spikes. As in
// kernel.cpp, a neuron that fired or was refractory in a step discards that step's input in the next step.

#include <span>
#include <vector>

#include "activity_bins.hpp"
#include "batch_state.hpp"

namespace spikestudy {

class BatchSimulator {
 public:
  /// Returns whether `pass` exists, the cube has no parameter map, and the cube and the refractory period fit in the
  /// integer types of `pass`.
  static bool can_simulate(const Cube& cube, const Dynamics& dynamics, const BatchPass& pass);

  /// Returns the approximate CPU cycles for a batch of `step_count` steps, if `setup_share` of the constructor's time
  /// is attributed to it.
  static double estimate_cycles(const Cube& cube, const BatchPass& pass, std::size_t step_count, double setup_share);

  /// can_simulate() must be true. `slot_by_neuron` orders the cube neurons by spatial locality.
  BatchSimulator(const Cube& cube, const Dynamics& dynamics, const BatchPass& pass,
                 std::span<const std::uint32_t> slot_by_neuron);

  /// Returns the activity of each of `samples`, of which there are at most BatchPass::sample_count.
  std::vector<Activity> recall_samples(std::span<const Spikes* const> samples, std::size_t bin_count);

 private:
  void reset_state();
  /// Moves the counts of the sample in `lane` for `interval`, which ends with the current step, to `activity`.
  void flush_counts(std::size_t lane, const CountInterval& interval, Activity& activity);

  Dynamics dynamics_;
  BatchPass pass_;
  std::size_t neuron_count_;
  BatchState state_;
  /// The number of elements that the cube's neurons and the input neurons take in an array of `state_`.
  std::size_t cube_element_count_, input_element_count_;
};

}  // namespace spikestudy
