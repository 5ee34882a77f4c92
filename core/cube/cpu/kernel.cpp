// The CPU kernel's simulation loop. Its results are bit-identical to those of the reference model in
// docs/method/model.md, which tests/core/cube/reference_model.hpp implements. synapse_rows.hpp describes the layout of
// the synapses, kernel_state.hpp the spike histories and integer ranges, and vector_passes.hpp each pass.
//
// Order of the passes in a time step. Recall runs the UpdatePass and then deliver_spikes. Training runs:
//
//   1. UpdatePass: resets, leaks and thresholds the potentials, shifts the histories, and lists the spikes.
//      With mixed inputs it also delivers the step's drive (input_drive.hpp).
//   2. Bit 0 is set in the history of each input neuron that fires.
//   3. update_target_cache: stores each slot's history and its depression (LTD) for this step.
//   4. apply_pending_ltp: potentiates (LTP) the rows of the sources whose age is exactly `stdp_window`.
//   5. deliver_and_learn: for each source that fires, applies pending LTP, delivers the weights, and applies LTD.
//
// After the last step of a sample, passes 3 and 4 run once more for the sources that still have pending LTP. In both
// modes, count_spikes reads the spike counts from the histories once per batch of up to 31 steps.
//
// Equivalence of unconditional delivery. The reference model skips targets that fire in this step or are refractory.
// The kernel adds to all targets, and the UpdatePass sets exactly those potentials to 0 in the next step, before it
// compares them with the threshold.
//
// Equivalence of deferred LTP. The reference model potentiates when the target fires, which would need access to the
// weights by column. Take one synapse whose source fires in step s and next in step t:
//
//   - LTP requires last(pre) > last(post). In the steps (s, t], only the target's first spike can satisfy this,
//     and only if the target did not fire in step s. There is thus at most one LTP update. If the target's earliest
//     spike in [s, t] is in step u, the update adds potentiation[u - s], which is 0 for u = s and beyond the window.
//   - Delivery and LTD happen only when the source fires, so nothing else reads or writes the weight before step t.
//     The update, with its clamp to the cap, can therefore run at any time from step u to step t.
//   - The kernel runs it once, in the earliest of step t, step s + `stdp_window` and the sample's last step. The
//     target's history then still includes step s, and no later spike of the target could cause LTP for step s.
//   - If u = t, the kernel delivers the potentiated weight, whereas the reference model potentiates after delivery.
//     The target fires in that step, so an LIF neuron discards the delivered value. With Izhikevich neurons,
//     which discard no input, the reference model potentiates first too.
//   - LTD is not deferred. It applies in step t, after LTP and delivery, if the target fired in (s, t), which is the
//     condition last(post) > last(pre).
//
// All weight updates thus traverse the rows of the sources, as delivery does.
//
// The time of this loop grows with the number of spikes. recall_activity() measures that number on its first samples,
// and passes the other samples to a BatchSimulator if that is faster.

#include "spikestudy/cube/kernel.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>

#include "activity_bins.hpp"
#include "batch_simulator.hpp"
#include "spikestudy/common/progress.hpp"
#include "synapse_rows.hpp"
#include "vector_passes.hpp"

namespace spikestudy {
namespace {

/// Izhikevich neurons have no refractory period, except that they cannot fire in two consecutive steps.
Dynamics apply_refractory_rule(Dynamics dynamics) {
  if (dynamics.model == izhikevich_neuron) dynamics.refractory_steps = 1;
  return dynamics;
}

/// The state and the time-step loop that training and recall share.
class Simulator {
 public:
  Simulator(const Cube& cube, const Dynamics& dynamics, KernelState::Mode mode)
      : dynamics_(apply_refractory_rule(dynamics)),
        passes_(select_vector_passes(dynamics)),
        update_pass_(dynamics.model->select_update_pass()),
        state_(cube, dynamics, mode) {}

  const SynapseRows& get_rows() const { return state_.rows; }

  /// Returns the approximate CPU cycles per step of the samples recalled so far, or 0 if they had no steps.
  double estimate_step_cycles() const {
    if (total_step_count_ == 0) return 0;
    constexpr double cycles_per_slot = 0.6, cycles_per_term = 0.15, cycles_per_group = 11;
    const std::size_t term_count = state_.input_drive ? state_.input_drive->get_term_count() : 0;
    return cycles_per_slot * static_cast<double>(get_rows().slot_count) +
           cycles_per_term * static_cast<double>(term_count) +
           cycles_per_group * static_cast<double>(state_.delivered_group_count) /
               static_cast<double>(total_step_count_);
  }

  /// Simulates `sample` without learning, and calls `on_spikes(fired_slots)` in each step. Returns the activity indexed
  /// by slot, which is valid until the next call.
  template <class SpikeCallback>
  const Activity& recall_sample(const Spikes& sample, std::size_t bin_count, const SpikeCallback& on_spikes) {
    return run_sample(sample, bin_count, [&](SourceList inputs) {
      const SourceList fired_sources = fire_neurons(inputs, state_.get_spike_list(0));
      on_spikes(fired_sources.first(fired_sources.size() - inputs.size()));
      passes_.deliver_spikes(state_, omit_driven_inputs(fired_sources, inputs));
    });
  }

 protected:
  /// Resets the state and calls `run_step(inputs)` for each step of `sample`, where `inputs` lists the input neurons
  /// that fire. Returns the activity of the first `history_count` sources. Steps run in intervals that end at a bin
  /// boundary or after `max_count_batch_steps`, so that an interval's spikes can be counted from the histories.
  template <class StepFunction>
  const Activity& run_sample(auto& sample, std::size_t bin_count, const StepFunction& run_step) {
    reset_sample_state(sample.get_step_count(), bin_count);
    while (step_ < sample.get_step_count()) {
      report_progress();
      const CountInterval interval = find_count_interval(activity_, step_, max_count_batch_steps);
      for (; step_ < interval.end_step; ++step_) run_step(read_inputs(sample));
      passes_.count_spikes(state_, interval.begin_step, step_, interval.spike_counts,
                           activity_.first_spike_steps.data());
    }
    return activity_;
  }

  /// Runs `update_pass_`, and returns the sources that fire in this step, stored in `spike_list`: first the slots, then
  /// `inputs` converted to source indices.
  SourceList fire_neurons(SourceList inputs, std::uint32_t* spike_list) {
    // A history is too short to show a refractory period of more than `history_length` steps, so it is tracked here.
    const bool has_long_refractory_period = dynamics_.refractory_steps > history_length;
    if (has_long_refractory_period) {
      for (std::size_t slot = 0; slot < get_rows().slot_count; ++slot) {
        if (step_ <= refractory_end_steps_[slot]) state_.potentials[slot] = 0;
      }
    }
    const SourceList fired_slots = update_pass_(state_, dynamics_, spike_list);
    if (has_long_refractory_period) {
      for (const std::uint32_t slot : fired_slots) refractory_end_steps_[slot] = step_ + dynamics_.refractory_steps;
    }
    const auto first_input_source = static_cast<std::uint32_t>(get_rows().slot_count);
    return {spike_list, std::ranges::transform(inputs, spike_list + fired_slots.size(),
                                               std::bind_front(std::plus{}, first_input_source))
                            .out};
  }

  /// Returns the result `fired_sources` of fire_neurons() without `inputs` if the drive replaces their rows.
  SourceList omit_driven_inputs(SourceList fired_sources, SourceList inputs) const {
    return state_.input_drive ? fired_sources.first(fired_sources.size() - inputs.size()) : fired_sources;
  }

  const Dynamics dynamics_;
  const VectorPasses passes_;
  const UpdatePass update_pass_;
  KernelState state_;
  std::size_t step_ = 0;
  std::size_t total_step_count_ = 0;  ///< Over all samples.

 private:
  /// Returns the input neurons that fire in this step of `sample`, and sets `state_.step_drives` if there is a drive.
  SourceList read_inputs(auto& sample) {
    if (!state_.input_drive) return sample.at(step_);
    const std::size_t batch_step = step_ % InputDrive::batch_step_count;
    if (batch_step == 0) {
      batch_inputs_.neurons.clear();
      batch_inputs_.step_ends.clear();
      const std::size_t batch_end = std::min(step_ + InputDrive::batch_step_count, sample.get_step_count());
      for (std::size_t step = step_; step < batch_end; ++step) {
        const SourceList inputs = sample.at(step);
        batch_inputs_.neurons.insert(batch_inputs_.neurons.end(), inputs.begin(), inputs.end());
        batch_inputs_.finish_step();
      }
      state_.input_drive->compute_batch(batch_inputs_);
    }
    state_.step_drives = state_.input_drive->get_step(batch_step);
    return batch_inputs_.at(batch_step);
  }

  void reset_sample_state(std::size_t step_count, std::size_t bin_count) {
    step_ = 0;
    total_step_count_ += step_count;
    state_.reset();
    activity_ = make_empty_activity(step_count, bin_count, state_.history_count);
    if (dynamics_.refractory_steps > history_length) refractory_end_steps_.assign(get_rows().slot_count, 0);
  }

  Activity activity_;
  /// The inputs of the drive's current batch. They are copied, because a StreamedSample can be read only once.
  Spikes batch_inputs_;
  /// Per slot, the last step of its refractory period. Used only if `refractory_steps` exceeds
  /// `history_length`.
  std::vector<std::size_t> refractory_end_steps_;
};

/// Trains a cube by STDP, one sample at a time.
class Trainer : Simulator {
 public:
  Trainer(Cube& cube, const Dynamics& dynamics)
      : Simulator(cube, dynamics, KernelState::Mode::training),
        cube_(cube),
        tables_(dynamics),
        selected_sources_(state_.get_source_count()),
        spike_counts_(state_.history_count) {}

  void train_sample(StreamedSample sample) {
    const Activity& activity = run_sample(sample, 1, [this](SourceList inputs) { run_training_step(inputs); });
    // Histories are cleared between samples, so pending LTP is applied now. A source has none if it fired in the last
    // step, or if its STDP window has already expired.
    const auto has_pending_ltp = [](std::int32_t history) {
      return (history & 1) == 0 && get_age(history) < stdp_window;
    };
    passes_.update_target_cache(state_, tables_);
    passes_.apply_pending_ltp(state_, select_sources(get_rows().source_by_neuron, has_pending_ltp), tables_);
    std::ranges::transform(spike_counts_, activity.spike_counts, spike_counts_.begin(), std::plus{});
  }

  /// Writes the trained weights to the cube, and returns the step and spike counts over all samples.
  TrainingRecord finish_training() {
    get_rows().write_weights(cube_);
    TrainingRecord record{.step_count = total_step_count_};
    for (const std::uint32_t source : get_rows().source_by_neuron) record.spike_counts.push_back(spike_counts_[source]);
    return record;
  }

 private:
  void run_training_step(SourceList inputs) {
    SourceList fired_sources = fire_neurons(inputs, state_.get_spike_list(step_ % history_length));
    for (const std::uint32_t source : fired_sources.last(inputs.size())) state_.histories[source] |= 1;
    fired_sources = omit_driven_inputs(fired_sources, inputs);
    recent_spike_lists_[step_ % history_length] = fired_sources;
    // A source's STDP window expires now if it fired `stdp_window` steps ago and in no step in between.
    const SourceList window_start_sources =
        step_ < stdp_window ? SourceList() : recent_spike_lists_[(step_ - stdp_window) % history_length];
    const SourceList expiring_sources =
        select_sources(window_start_sources, [](std::int32_t history) { return get_age(history) == stdp_window; });
    if (fired_sources.empty() && expiring_sources.empty()) return;
    passes_.update_target_cache(state_, tables_);
    passes_.apply_pending_ltp(state_, expiring_sources, tables_);
    passes_.deliver_and_learn(state_, fired_sources, tables_);
  }

  /// Returns the `sources` whose history satisfies `predicate`, without branching. The result is valid until the next
  /// call.
  template <class Predicate>
  SourceList select_sources(SourceList sources, const Predicate& predicate) {
    const std::int32_t* const histories = state_.histories;
    std::uint32_t* output_end = selected_sources_.data();
    for (const std::uint32_t source : sources) {
      *output_end = source;
      output_end += predicate(histories[source]);
    }
    return {selected_sources_.data(), output_end};
  }

  Cube& cube_;
  const StdpTables tables_;
  /// Ring buffer of the sources that fired in each recent step, indexed by step modulo `history_length`. The spans
  /// point into `state_.spike_lists`.
  std::array<SourceList, history_length> recent_spike_lists_;
  std::vector<std::uint32_t> selected_sources_;
  std::vector<std::uint64_t> spike_counts_;
};

/// Converts `slot_activity` from the kernel's slot order to the cube's neuron order.
Activity reorder_by_neuron(const Activity& slot_activity, SourceList slot_by_neuron) {
  const std::size_t neuron_count = slot_by_neuron.size();
  Activity activity = make_empty_activity(slot_activity.step_count, slot_activity.bin_count, neuron_count);
  for (std::size_t neuron = 0; neuron < neuron_count; ++neuron)
    activity.first_spike_steps[neuron] = slot_activity.first_spike_steps[slot_by_neuron[neuron]];
  for (std::size_t bin_index = 0; bin_index < slot_activity.bin_count; ++bin_index) {
    const std::uint32_t* const slot_counts = &slot_activity.spike_counts[bin_index * slot_activity.get_neuron_count()];
    for (std::size_t neuron = 0; neuron < neuron_count; ++neuron)
      activity.spike_counts[bin_index * neuron_count + neuron] = slot_counts[slot_by_neuron[neuron]];
  }
  return activity;
}

}  // namespace

TrainingRecord train_cube(Cube& cube, const SpikeStream& samples, const Dynamics& dynamics, std::size_t round_count) {
  Trainer trainer(cube, dynamics);
  for (std::size_t round_index = 0; round_index < round_count; ++round_index) {
    for (std::size_t sample_index = 0; sample_index < samples.step_counts.size(); ++sample_index)
      trainer.train_sample({samples, sample_index});
  }
  return trainer.finish_training();
}

std::vector<Activity> recall_activity(const Cube& cube, std::span<const Spikes> samples, const Dynamics& dynamics,
                                      std::size_t bin_count) {
  Simulator simulator(cube, dynamics, KernelState::Mode::recall);
  const SourceList slot_by_neuron = SourceList(simulator.get_rows().source_by_neuron).first(cube.neurons.size());
  // A batch takes as long as its longest sample, so samples are processed in descending order of length.
  std::vector<const Spikes*> sorted_samples(samples.size());
  std::iota(sorted_samples.begin(), sorted_samples.end(), samples.data());
  std::ranges::stable_sort(sorted_samples, std::greater{}, &Spikes::get_step_count);

  // The first sample is never in a batch.
  const BatchPass pass = dynamics.model->select_batch_pass(samples.empty() ? 0 : samples.size() - 1);
  bool is_batch_supported = true;
  std::optional<BatchSimulator> batch_simulator;
  std::vector<Activity> activities(samples.size());
  for (std::span pending_samples = sorted_samples; !pending_samples.empty();) {
    const auto finish_sample = [&](Activity&& activity) {
      activities[pending_samples.front() - samples.data()] = std::move(activity);
      pending_samples = pending_samples.subspan(1);
    };
    const std::span batch = pending_samples.first(std::min(pass.sample_count, pending_samples.size()));
    const double setup_share =
        batch_simulator ? 0 : static_cast<double>(batch.size()) / static_cast<double>(pending_samples.size());
    double sequential_cycles = 0;
    for (const Spikes* sample : batch)
      sequential_cycles += simulator.estimate_step_cycles() * static_cast<double>(sample->get_step_count());
    const bool is_batch_faster =
        BatchSimulator::estimate_cycles(cube, pass, batch.front()->get_step_count(), setup_share) < sequential_cycles;
    if (is_batch_faster && is_batch_supported && !batch_simulator) {
      is_batch_supported = BatchSimulator::can_simulate(cube, dynamics, pass);
      if (is_batch_supported) batch_simulator.emplace(cube, dynamics, pass, slot_by_neuron);
    }
    if (is_batch_faster && batch_simulator) {
      for (Activity& activity : batch_simulator->recall_samples(batch, bin_count)) finish_sample(std::move(activity));
    } else {
      finish_sample(
          reorder_by_neuron(simulator.recall_sample(*batch.front(), bin_count, [](SourceList) {}), slot_by_neuron));
    }
  }
  return activities;
}

Spikes recall_raster(const Cube& cube, const Spikes& sample, const Dynamics& dynamics) {
  Simulator simulator(cube, dynamics, KernelState::Mode::recall);
  std::vector<std::uint32_t> neuron_by_slot(cube.neurons.size());
  for (std::uint32_t neuron = 0; neuron < neuron_by_slot.size(); ++neuron)
    neuron_by_slot[simulator.get_rows().source_by_neuron[neuron]] = neuron;
  Spikes raster;
  simulator.recall_sample(sample, 1, [&](SourceList fired_slots) {
    for (const std::uint32_t slot : fired_slots) raster.neurons.push_back(neuron_by_slot[slot]);
    std::ranges::sort(std::span(raster.neurons).last(fired_slots.size()));
    raster.finish_step();
  });
  return raster;
}

}  // namespace spikestudy
