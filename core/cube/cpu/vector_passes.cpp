#include "vector_passes.hpp"

#include <algorithm>

// Highway compiles this file again for each instruction set whose vectors have a fixed size.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/vector_passes.cpp"
#include <hwy/foreach_target.h>

#include "strips-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace spikestudy::HWY_NAMESPACE {

// Each pass copies pointers from `state` into locals before its loop, because the compiler must assume that a vector
// store aliases `state`. Lists are appended to by storing a whole vector and advancing the end by the number of valid
// entries, which is cheaper than a branch per entry.

void count_spikes(const KernelState& state, std::size_t begin_step, std::size_t end_step, std::uint32_t* spike_counts,
                  std::int32_t* first_spike_steps) {
  const Vector batch_mask = hn::Set(d, make_low_bit_mask(end_step - begin_step));
  // The earliest spike is the highest set bit k, in step `end_step` - 1 - k, and its float exponent is k +
  // `float_exponent_bias`. For an input neuron the conversion can round up, but training does not use
  // `first_spike_steps`.
  const Vector biased_last_step = hn::Set(d, static_cast<std::int32_t>(end_step) - 1 + float_exponent_bias);
  const std::int32_t* const histories = state.histories;
  const std::size_t history_count = state.history_count;
  for (std::size_t source = 0; source < history_count; source += lane_count) {
    const Vector spike_bits = hn::And(hn::Load(d, histories + source), batch_mask);
    const auto count = hn::Add(hn::LoadU(du, spike_counts + source), hn::PopulationCount(hn::BitCast(du, spike_bits)));
    hn::StoreU(count, du, spike_counts + source);
    const Vector previous_first_step = hn::LoadU(d, first_spike_steps + source);
    const auto is_first_spike = hn::And(hn::Lt(previous_first_step, hn::Zero(d)), hn::Gt(spike_bits, hn::Zero(d)));
    hn::StoreU(
        hn::IfThenElse(is_first_spike, hn::Sub(biased_last_step, extract_exponents(spike_bits)), previous_first_step),
        d, first_spike_steps + source);
  }
}

template <std::size_t entry_bytes>
void update_target_cache(KernelState& state, const StdpTables& tables) {
  const std::size_t slot_count = state.rows.slot_count;
  const std::int32_t* const histories = state.histories;
  std::int32_t* const target_cache = state.target_cache.get();
  const HistoryTable table = tables.depression;
  for (std::size_t first_slot = 0; first_slot < slot_count; first_slot += lanes_per_group) {
    for (std::size_t first_lane = 0; first_lane < slots_per_block; first_lane += lane_count) {
      TargetState target_states[vectors_per_strip];
      const auto last_spike_indices = find_highest_bits(~0U, first_lane, [&](std::size_t vector_index) HWY_ATTR {
        target_states[vector_index].history =
            hn::Load(d, histories + first_slot + vector_index * vector_stride + first_lane);
        const Vector previous_history =
            hn::BitCast(d, hn::ShiftRight<1>(hn::BitCast(du, target_states[vector_index].history)));
        return hn::And(previous_history, hn::Neg(previous_history));  // The lowest set bit: the latest spike.
      });
      lookup_entries<entry_bytes>(table, last_spike_indices, [&](std::size_t vector_index, Vector depression) HWY_ATTR {
        target_states[vector_index].depression = depression;
        store_target_state(target_states[vector_index],
                           target_cache + 2 * (first_slot + vector_index * vector_stride) + first_lane);
      });
    }
  }
}

/// Adds the weights of the groups in `tasks` to the potentials of their targets, one block at a time.
void deliver_tasks(KernelState& state, TaskList tasks) {
  std::int32_t* const potentials = state.potentials.get();
  const auto prepare_strip = [](const Strip&) { return nullptr; };
  for_each_strip(state.rows, tasks, prepare_strip, [&](const Strip& strip, std::nullptr_t) HWY_ATTR {
    for (std::size_t block_position = 0; block_position < blocks_per_group; ++block_position)
      accumulate_block(potentials + strip.get_first_slot(block_position) + strip.first_lane,
                       hn::Load(d_block, strip.get_weights(0) + block_position * slots_per_block));
  });
}

void deliver_spikes(KernelState& state, SourceList sources) {
  const SynapseRow* const rows = state.rows.row_by_source.data();
  std::uint32_t* tasks_end = state.delivery_tasks.data();
  for (const std::uint32_t source : sources) {
    const SynapseRow row = rows[source];
    write_tasks(row.first_group_index * task_stride, row.group_count, tasks_end);
    tasks_end += row.group_count;
  }
  const TaskList tasks(state.delivery_tasks.data(), tasks_end);
  state.delivered_group_count += tasks.size();
  deliver_tasks(state, tasks);
}

struct TrainingTasks {
  TaskList plastic;
  TaskList constant;
};

/// Lists the groups of `sources` as tasks that include the source's age, separately for plastic and constant rows.
TrainingTasks list_training_tasks(KernelState& state, SourceList sources) {
  const SynapseRow* const rows = state.rows.row_by_source.data();
  const std::int32_t* const histories = state.histories;
  std::uint32_t* plastic_end = state.learning_tasks.data();
  std::uint32_t* constant_end = state.delivery_tasks.data();
  for (const std::uint32_t source : sources) {
    const SynapseRow row = rows[source];
    const std::uint32_t first_task = row.first_group_index * task_stride + get_age(histories[source]);
    // Write the tasks to both lists and advance only one, because a branch on the row's type is unpredictable.
    write_tasks(first_task, row.group_count, plastic_end);
    write_tasks(first_task, row.group_count, constant_end);
    plastic_end += row.plastic_group_count;
    constant_end += row.group_count - row.plastic_group_count;
  }
  return {{state.learning_tasks.data(), plastic_end}, {state.delivery_tasks.data(), constant_end}};
}

template <std::size_t entry_bytes>
void apply_pending_ltp(KernelState& state, SourceList sources, const StdpTables& tables) {
  const std::int32_t* const target_cache = state.target_cache.get();
  const auto find_first_spikes = [&](const Strip& strip) HWY_ATTR {
    const Vector pending_ltp_mask = hn::Set(d, make_low_bit_mask(strip.source_age + 1));
    return find_highest_bits(strip.targets->synapse_mask, strip.first_lane, [&](std::size_t vector_index) HWY_ATTR {
      // The sign bit passes the mask only at age 31, where it is a spike simultaneous with the source's. Such a target
      // gets no LTP, so a negative value is replaced by 0.
      return hn::Max(hn::And(load_target_state(target_cache, strip, vector_index).history, pending_ltp_mask),
                     hn::Zero(d));
    });
  };
  const TaskList tasks = list_training_tasks(state, sources).plastic;
  for_each_strip(state.rows, tasks, find_first_spikes,
                 [&](const Strip& strip, const auto& first_spike_indices) HWY_ATTR {
                   const Vector cap = hn::Set(d, strip.targets->cap);
                   lookup_entries<entry_bytes>(
                       tables.entries_by_age[strip.source_age].potentiation, first_spike_indices,
                       [&](std::size_t vector_index, Vector ltp) HWY_ATTR {
                         hn::Store(hn::Min(hn::Add(hn::Load(d, strip.get_weights(vector_index)), ltp), cap), d,
                                   strip.get_weights(vector_index));
                       });
                 });
}

/// Returns the LTD in the lanes whose target has a spike in `post_spike_mask`, and 0 in the other lanes.
HWY_INLINE Vector compute_ltd(const TargetState& target_state, Vector post_spike_mask) {
  return hn::IfThenZeroElse(hn::Eq(hn::And(target_state.history, post_spike_mask), hn::Zero(d)),
                            target_state.depression);
}

/// Whether there are enough vector registers to hold the LTD of two strips, so that the first stage of the pipeline can
/// compute it. Otherwise the second stage does.
constexpr bool should_precompute_ltd = vectors_per_strip <= 2;

template <std::size_t entry_bytes>
void deliver_and_learn(KernelState& state, SourceList sources, const StdpTables& tables) {
  const TrainingTasks tasks = list_training_tasks(state, sources);
  deliver_tasks(state, tasks.constant);

  const std::int32_t* const target_cache = state.target_cache.get();
  std::int32_t* const potentials = state.potentials.get();
  const auto prepare_strip = [&](const Strip& strip) HWY_ATTR {
    const StdpAgeEntry& age_entry = tables.entries_by_age[strip.source_age];
    StripVectors ltd_vectors{};
    const auto first_spike_indices =
        find_highest_bits(strip.targets->synapse_mask, strip.first_lane, [&](std::size_t vector_index) HWY_ATTR {
          const TargetState target_state = load_target_state(target_cache, strip, vector_index);
          if (should_precompute_ltd)
            ltd_vectors.vectors[vector_index] = compute_ltd(target_state, hn::Set(d, age_entry.post_spike_mask));
          return hn::And(target_state.history, hn::Set(d, age_entry.pending_ltp_mask));
        });
    return std::pair(first_spike_indices, ltd_vectors);
  };
  for_each_strip(
      state.rows, tasks.plastic, prepare_strip, [&](const Strip& strip, const auto& prepared_values) HWY_ATTR {
        const StdpAgeEntry& age_entry = tables.entries_by_age[strip.source_age];
        const Vector cap = hn::Set(d, strip.targets->cap), post_spike_mask = hn::Set(d, age_entry.post_spike_mask);
        lookup_entries<entry_bytes>(
            age_entry.potentiation, prepared_values.first, [&](std::size_t vector_index, Vector ltp) HWY_ATTR {
              // The order is LTP, delivery, LTD. A lane without a synapse stays 0: its LTP is masked, and its LTD is
              // clamped.
              const Vector weight = hn::Min(hn::Add(hn::Load(d, strip.get_weights(vector_index)), ltp), cap);
              const Vector ltd =
                  should_precompute_ltd
                      ? prepared_values.second.vectors[vector_index]
                      : compute_ltd(load_target_state(target_cache, strip, vector_index), post_spike_mask);
              add_to_potentials(weight, potentials, strip, vector_index);
              hn::Store(hn::Max(hn::Sub(weight, ltd), hn::Zero(d)), d, strip.get_weights(vector_index));
            });
      });
}

VectorPasses make_vector_passes(bool has_16_bit_entries) {
  if (has_16_bit_entries)
    return {count_spikes, deliver_spikes, update_target_cache<2>, apply_pending_ltp<2>, deliver_and_learn<2>};
  return {count_spikes, deliver_spikes, update_target_cache<4>, apply_pending_ltp<4>, deliver_and_learn<4>};
}

}  // namespace spikestudy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spikestudy {

HWY_EXPORT(make_vector_passes);
VectorPasses select_vector_passes(const Dynamics& dynamics) {
  // Table entries fit in 16 bits unless the training is very short. That halves the number of byte shuffles.
  const std::int32_t max_entry =
      std::max(std::ranges::max(dynamics.potentiation), std::ranges::max(dynamics.depression));
  return HWY_DYNAMIC_DISPATCH(make_vector_passes)(max_entry <= 0xFFFF);
}

}  // namespace spikestudy
#endif
