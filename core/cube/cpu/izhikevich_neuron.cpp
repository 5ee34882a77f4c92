// The Izhikevich neuron of docs/method/neurons.md. Each float operation is a single IEEE operation in the documented
// order, without fused multiply-add, so all instruction sets give the same bits. KernelState::potentials holds only the
// synaptic input of the previous step.

#include <algorithm>

#include "vector_passes.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/izhikevich_neuron.cpp"
#include <hwy/foreach_target.h>

#include "izhikevich_state.hpp"
#include "update_pass-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace spikestudy::HWY_NAMESPACE {

constexpr hn::RebindToFloat<Tag> df;
using FloatVector = hn::Vec<decltype(df)>;

HWY_INLINE float* get_variable_array(KernelState& state, IzhikevichVariable variable) {
  return state.model_variables.get() + variable * state.rows.slot_count;
}

/// Advances the potentials by two Euler steps of 0.5 ms: v + (0.04 v^2 + 5 v + 140 - u + I) / 2 = v (0.02 v + 3.5) +
/// offset. That is one long dependency chain per vector, so several vectors are interleaved.
void integrate_potentials(KernelState& state) {
  constexpr std::size_t vector_count = std::min<std::size_t>(4, lanes_per_group / lane_count);
  const std::int32_t* const inputs = state.potentials.get();
  float* const potentials = get_variable_array(state, izhikevich_potential);
  const float* const recoveries = get_variable_array(state, izhikevich_recovery);
  const float* const gains = get_variable_array(state, izhikevich_gain);
  const float* const biases = get_variable_array(state, izhikevich_bias);
  const std::size_t slot_count = state.rows.slot_count;
  for (std::size_t first_slot = 0; first_slot < slot_count; first_slot += vector_count * lane_count) {
    FloatVector v[vector_count], offsets[vector_count];
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < vector_count; ++i) {
      const std::size_t slot = first_slot + i * lane_count;
      const FloatVector scaled_input =
          hn::Mul(hn::ConvertTo(df, hn::Load(d, inputs + slot)), hn::Load(df, gains + slot));
      offsets[i] = hn::Sub(hn::Add(scaled_input, hn::Load(df, biases + slot)),
                           hn::Mul(hn::Load(df, recoveries + slot), hn::Set(df, 0.5F)));
      v[i] = hn::Load(df, potentials + slot);
    }
    HWY_UNROLL(2)
    for (int half_step = 0; half_step < 2; ++half_step) {
      HWY_UNROLL(4)
      for (std::size_t i = 0; i < vector_count; ++i) {
        v[i] = hn::Add(hn::Mul(v[i], hn::Add(hn::Mul(v[i], hn::Set(df, 0.02F)), hn::Set(df, 3.5F))), offsets[i]);
        v[i] = hn::Min(hn::Max(v[i], hn::Set(df, izhikevich_min_mv)), hn::Set(df, izhikevich_peak_mv));
      }
    }
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < vector_count; ++i) hn::Store(v[i], df, potentials + first_slot + i * lane_count);
  }
}

/// The rule for run_update_pass(), which follows integrate_potentials(): it updates the recovery variable, and resets
/// the neurons that fire.
class IzhikevichRule {
 public:
  HWY_INLINE IzhikevichRule(KernelState& state, const Dynamics& dynamics)
      : excitatory_(get_firing_constants(dynamics.excitatory_type)),
        inhibitory_(get_firing_constants(dynamics.inhibitory_type)),
        potentials_(get_variable_array(state, izhikevich_potential)),
        recoveries_(get_variable_array(state, izhikevich_recovery)),
        inhibitory_flags_(get_variable_array(state, izhikevich_inhibitory_flag)) {}

  /// `can_fire` is false in the step after a spike.
  HWY_INLINE SlotUpdate update_slots(std::size_t slot, Vector /*input*/, hn::Mask<Tag> can_fire) const {
    const auto is_inhibitory = hn::Gt(hn::Load(df, inhibitory_flags_ + slot), hn::Zero(df));
    const auto select_constant = [&](float FiringConstants::* constant) HWY_ATTR {
      return hn::IfThenElse(is_inhibitory, hn::Set(df, inhibitory_.*constant), hn::Set(df, excitatory_.*constant));
    };
    const FloatVector v = hn::Load(df, potentials_ + slot);
    FloatVector u = hn::Load(df, recoveries_ + slot);
    u = hn::Add(
        u, hn::Mul(select_constant(&FiringConstants::a), hn::Sub(hn::Mul(select_constant(&FiringConstants::b), v), u)));
    const auto fired_mask = hn::And(hn::Eq(v, hn::Set(df, izhikevich_peak_mv)), hn::RebindMask(df, can_fire));
    hn::Store(hn::IfThenElse(fired_mask, select_constant(&FiringConstants::c), v), df, potentials_ + slot);
    hn::Store(hn::Add(u, hn::IfThenElseZero(fired_mask, select_constant(&FiringConstants::d))), df, recoveries_ + slot);
    return {hn::Zero(d), hn::RebindMask(d, fired_mask)};
  }

 private:
  FiringConstants excitatory_, inhibitory_;
  float* potentials_;
  float* recoveries_;
  const float* inhibitory_flags_;
};

UpdatePass get_izhikevich_update_pass() {
  return [](KernelState& state, const Dynamics& dynamics, std::uint32_t* spike_list) {
    integrate_potentials(state);
    return run_update_pass<IzhikevichRule>(state, dynamics, spike_list);
  };
}

}  // namespace spikestudy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spikestudy {

HWY_EXPORT(get_izhikevich_update_pass);

const NeuronModel izhikevich_neuron{
    .info = {"izhikevich", "Izhikevich", "Izhikevich neurons"},
    .select_update_pass = [] { return HWY_DYNAMIC_DISPATCH(get_izhikevich_update_pass)(); },
    .make_initial_variables = make_izhikevich_variables,
    .get_max_firing_rate = [](int /*refractory_steps*/) { return 0.5; },
    .relative_cost = 1.5};

}  // namespace spikestudy
#endif
