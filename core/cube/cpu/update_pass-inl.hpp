// The loop of the UpdatePass, which a neuron model instantiates with its update rule.
// Highway includes this file once for each instruction set, which requires the toggling include guard.

#if defined(SPIKESTUDY_UPDATE_PASS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPIKESTUDY_UPDATE_PASS_INL
#undef SPIKESTUDY_UPDATE_PASS_INL
#else
#define SPIKESTUDY_UPDATE_PASS_INL
#endif

#include <algorithm>

#include "compress_slots-inl.hpp"
#include "vector_passes.hpp"

HWY_BEFORE_NAMESPACE();
namespace spikestudy::HWY_NAMESPACE {

struct SlotUpdate {
  Vector potential;  ///< The new value in KernelState::potentials, to which this step's input is added.
  hn::Mask<Tag> fired_mask;
};

template <class Rule, bool has_drive>
SourceList update_neurons(KernelState& state, const Dynamics& dynamics, std::uint32_t* spike_list) {
  const Rule rule(state, dynamics);
  const Vector refractory_mask = hn::Set(d, make_low_bit_mask(std::min(dynamics.refractory_steps, history_length)));
  const std::size_t slot_count = state.rows.slot_count, history_count = state.history_count;
  std::int32_t* const histories = state.histories;
  std::int32_t* const potentials = state.potentials.get();
  const std::int32_t* const drives = state.step_drives;
  std::uint32_t* list_end = spike_list;
  Vector first_slot = hn::Zero(d);
  HWY_UNROLL(4)
  for (std::size_t slot = 0; slot < slot_count; slot += lane_count) {
    // Before the shift, bit k is a spike k + 1 steps ago. A slot with a bit in `refractory_mask` fired or was
    // refractory in the previous step.
    const Vector history = hn::Load(d, histories + slot);
    const auto is_excitable = hn::Eq(hn::And(history, refractory_mask), hn::Zero(d));
    const auto [potential, fired_mask] = rule.update_slots(slot, hn::Load(d, potentials + slot), is_excitable);
    hn::Store(has_drive ? hn::Add(potential, hn::Load(d, drives + slot)) : potential, d, potentials + slot);
    // Computes (history << 1) | fired, because a true mask lane is -1.
    hn::Store(hn::Sub(hn::Add(history, history), hn::VecFromMask(d, fired_mask)), d, histories + slot);
    hn::StoreU(hn::BitCast(du, compress_slot_indices(fired_mask, first_slot)), du, list_end);
    list_end += hn::CountTrue(d, fired_mask);
    first_slot = hn::Add(first_slot, hn::Set(d, lane_count));
  }
  // Training only: shift the histories of the input neurons. The caller sets their bit 0.
  for (std::size_t input = slot_count; input < history_count; input += lane_count)
    hn::Store(hn::ShiftLeft<1>(hn::Load(d, histories + input)), d, histories + input);
  return {spike_list, list_end};
}

/// Implements the UpdatePass, with one neuron in each lane. `Rule` is constructed from `state` and `dynamics`. Its
/// member `update_slots(first_slot, potential, is_excitable)` returns a SlotUpdate. `is_excitable` is false for
/// `refractory_steps` after a spike, and the neuron must not fire then. `potential` includes the input of those steps
/// too.
template <class Rule>
SourceList run_update_pass(KernelState& state, const Dynamics& dynamics, std::uint32_t* spike_list) {
  return (state.step_drives ? update_neurons<Rule, true> : update_neurons<Rule, false>)(state, dynamics, spike_list);
}

}  // namespace spikestudy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
