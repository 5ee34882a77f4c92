#include "kernel_state.hpp"

#include <algorithm>

namespace spikestudy {
namespace {

/// Returns the offset of the histories from the potentials, in elements. A load stalls on a recent store to the same
/// offset in another 4 KiB page (4K aliasing). The UpdatePass accesses both arrays at the same index, so they are
/// placed half a page apart, modulo the page size.
std::size_t compute_history_offset(std::size_t potential_count) {
  constexpr std::size_t elements_per_page = 4096 / sizeof(std::int32_t);
  return ceil_div(potential_count, elements_per_page) * elements_per_page + elements_per_page / 2;
}

}  // namespace

StdpTables::StdpTables(const Dynamics& dynamics) : depression(dynamics.depression) {
  for (std::int32_t age = 1; age <= history_length; ++age) {
    StdpAgeEntry& age_entry = entries_by_age[age];
    age_entry.post_spike_mask = make_low_bit_mask(age) & ~1;
    if (age < stdp_window) age_entry.pending_ltp_mask = make_low_bit_mask(age + 1);
    if (age > stdp_window) continue;
    // A target spike at bit `age` is simultaneous with the source's spike. Its entry stays 0, because it causes no LTP
    // and prevents LTP by the target's later spikes.
    StdpTable entries{};
    for (std::int32_t bit = 0; bit < age; ++bit) entries[bit + 1] = dynamics.potentiation[age - bit];
    age_entry.potentiation = HistoryTable(entries);
  }
}

KernelState::KernelState(const Cube& cube, const Dynamics& dynamics, Mode mode)
    : rows(cube, has_antisymmetric_inputs(cube) ? cube.get_cube_synapses().size() : cube.synapses.size()),
      history_count(mode == Mode::training ? ceil_div(get_source_count(), lanes_per_group) * lanes_per_group
                                           : rows.slot_count),
      potentials(allocate_aligned<std::int32_t>(compute_history_offset(history_count) + history_count)),
      histories(potentials.get() + compute_history_offset(history_count)),
      spike_lists(allocate_aligned<std::uint32_t>((mode == Mode::training ? history_length : 1) * get_list_capacity())),
      delivery_tasks(rows.targets.size() + list_padding) {
  if (has_antisymmetric_inputs(cube)) input_drive.emplace(cube, rows);
  if (!cube.neuron_factors.empty()) {
    max_subthresholds = allocate_aligned<std::int32_t>(rows.slot_count);
    leaks = allocate_aligned<std::int32_t>(rows.slot_count);
    // A padding slot has the threshold 1 and no input, so it never fires.
    std::fill_n(max_subthresholds.get(), rows.slot_count, 0);
    std::fill_n(leaks.get(), rows.slot_count, 0);
    for (std::size_t neuron = 0; neuron < cube.neurons.size(); ++neuron) {
      max_subthresholds[rows.source_by_neuron[neuron]] = compute_neuron_threshold(cube, dynamics, neuron) - 1;
      leaks[rows.source_by_neuron[neuron]] = compute_neuron_leak(cube, dynamics, neuron);
    }
  }
  if (dynamics.model->make_initial_variables != nullptr) {
    initial_model_variables = dynamics.model->make_initial_variables(cube, dynamics, *this);
    model_variables = allocate_aligned<float>(initial_model_variables.size());
  }
  if (mode == Mode::recall) return;
  target_cache = allocate_aligned<std::int32_t>(2 * rows.slot_count);
  learning_tasks.resize(delivery_tasks.size());
}

void KernelState::reset() {
  std::fill_n(potentials.get(), history_count, 0);
  std::fill_n(histories, history_count, 0);
  std::ranges::copy(initial_model_variables, model_variables.get());
}

}  // namespace spikestudy
