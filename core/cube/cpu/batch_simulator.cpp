#include "batch_simulator.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

/// The maximum of the step counters in BatchState.
constexpr std::int32_t max_byte_count = std::numeric_limits<std::uint8_t>::max();

}  // namespace

bool BatchSimulator::can_simulate(const Cube& cube, const Dynamics& dynamics, const BatchPass& pass) {
  return pass.run_step && cube.neuron_factors.empty() && dynamics.refractory_steps <= max_byte_count &&
         SynapseColumns::can_store(cube, pass);
}

double BatchSimulator::estimate_cycles(const Cube& cube, const BatchPass& pass, std::size_t step_count,
                                       double setup_share) {
  // The constructor takes as long as this many steps, and a column has at least one quad.
  constexpr double setup_step_count = 60;
  const std::size_t synapse_count = std::max(cube.synapses.size(), synapses_per_quad * cube.neurons.size());
  return pass.cycles_per_synapse * static_cast<double>(synapse_count) *
         (static_cast<double>(step_count) + setup_share * setup_step_count);
}

BatchSimulator::BatchSimulator(const Cube& cube, const Dynamics& dynamics, const BatchPass& pass,
                               std::span<const std::uint32_t> slot_by_neuron)
    : dynamics_(dynamics),
      pass_(pass),
      neuron_count_(cube.neurons.size()),
      state_{.columns = SynapseColumns(cube, pass, slot_by_neuron)},
      cube_element_count_(state_.columns.position_count * pass.sample_count),
      input_element_count_(2 * cube.channels.size() * pass.sample_count) {
  state_.potentials = allocate_aligned<std::int32_t>(cube_element_count_);
  for (auto* array : {&state_.refractory_counts, &state_.spike_counts, &state_.silent_step_counts})
    *array = allocate_aligned<std::uint8_t>(cube_element_count_);
  for (auto* array : {&state_.previous_spikes, &state_.spikes})
    *array = allocate_aligned<std::uint8_t>(cube_element_count_ + input_element_count_);
}

std::vector<Activity> BatchSimulator::recall_samples(std::span<const Spikes* const> samples, std::size_t bin_count) {
  reset_state();
  std::vector<Activity> activities;
  std::size_t max_step_count = 0;
  for (const Spikes* sample : samples) {
    activities.push_back(make_empty_activity(sample->get_step_count(), bin_count, neuron_count_));
    max_step_count = std::max(max_step_count, sample->get_step_count());
  }
  std::vector<CountInterval> intervals(samples.size());
  const std::size_t lane_count = pass_.sample_count;
  for (std::size_t step = 0; step < max_step_count; ++step) {
    report_progress();
    pass_.run_step(state_, dynamics_);
    std::uint8_t* const input_spikes = state_.spikes.get() + cube_element_count_;
    std::fill_n(input_spikes, input_element_count_, 0);
    for (std::size_t lane = 0; lane < samples.size(); ++lane) {
      if (step >= samples[lane]->get_step_count()) continue;
      for (const std::uint32_t input : samples[lane]->at(step)) input_spikes[input * lane_count + lane] = spike_byte;
      CountInterval& interval = intervals[lane];
      if (step == interval.end_step) interval = find_count_interval(activities[lane], step, max_byte_count);
      if (step + 1 == interval.end_step) flush_counts(lane, interval, activities[lane]);
    }
    std::swap(state_.previous_spikes, state_.spikes);
  }
  return activities;
}

void BatchSimulator::reset_state() {
  std::fill_n(state_.potentials.get(), cube_element_count_, 0);
  for (auto* array : {&state_.refractory_counts, &state_.spike_counts, &state_.silent_step_counts})
    std::fill_n(array->get(), cube_element_count_, 0);
  std::fill_n(state_.previous_spikes.get(), cube_element_count_ + input_element_count_, 0);
}

void BatchSimulator::flush_counts(std::size_t lane, const CountInterval& interval, Activity& activity) {
  // The loop uses locals, because the compiler must assume that a byte store aliases any member.
  const std::span positions = std::span(state_.columns.position_by_neuron).first(neuron_count_);
  const std::size_t lane_count = pass_.sample_count;
  const auto begin_step = static_cast<std::uint32_t>(interval.begin_step);
  std::uint8_t* const spike_counts = &state_.spike_counts[lane];
  std::uint8_t* const silent_step_counts = &state_.silent_step_counts[lane];
  std::uint32_t* const bin_counts = interval.spike_counts;
  std::int32_t* const first_steps = activity.first_spike_steps.data();
  for (std::size_t neuron = 0; neuron < positions.size(); ++neuron) {
    const std::uint32_t spike_count = std::exchange(spike_counts[positions[neuron] * lane_count], 0);
    const std::uint32_t first_step = begin_step + std::exchange(silent_step_counts[positions[neuron] * lane_count], 0);
    bin_counts[neuron] += spike_count;
    // Avoids unpredictable branches: -1, for no spike, is the greatest unsigned value.
    first_steps[neuron] = static_cast<std::int32_t>(std::min(
        static_cast<std::uint32_t>(first_steps[neuron]), first_step | -static_cast<std::uint32_t>(spike_count == 0)));
  }
}

}  // namespace spikestudy
