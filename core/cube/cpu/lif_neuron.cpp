// The leaky integrate-and-fire neuron of docs/method/model.md.

#include <algorithm>

#include "vector_passes.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/lif_neuron.cpp"
#include <hwy/foreach_target.h>

#include "batch_pass-inl.hpp"
#include "update_pass-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace spikestudy::HWY_NAMESPACE {

/// The update rule, for vectors of the int32 tag `D`.
template <class D>
struct LifNeuron {
  HWY_INLINE explicit LifNeuron(const Dynamics& dynamics)
      : leak(hn::Set(D(), dynamics.leak)), max_subthreshold(hn::Set(D(), dynamics.threshold - 1)) {}

  /// Returns the potential after the leak, or 0 where `accepts_input` is false. `potential` includes the input.
  HWY_INLINE hn::Vec<D> update_potential(hn::Vec<D> potential, hn::Mask<D> accepts_input) const {
    return hn::IfThenElseZero(accepts_input, hn::Max(hn::Sub(potential, leak), hn::Zero(D())));
  }
  HWY_INLINE hn::Mask<D> is_firing(hn::Vec<D> potential) const { return hn::Gt(potential, max_subthreshold); }

  hn::Vec<D> leak;
  hn::Vec<D> max_subthreshold;
};

/// The update rule for run_update_pass(). Setting the potential of a refractory neuron to 0 is also the reset after a
/// spike.
template <bool has_map>
struct LifRule {
  HWY_INLINE LifRule(const KernelState& state, const Dynamics& dynamics)
      : uniform_neuron(dynamics), leaks(state.leaks.get()), max_subthresholds(state.max_subthresholds.get()) {}

  HWY_INLINE SlotUpdate update_slots(std::size_t slot, Vector potential, hn::Mask<Tag> accepts_input) const {
    LifNeuron<Tag> neuron = uniform_neuron;
    if constexpr (has_map) {
      neuron.leak = hn::Load(d, leaks + slot);
      neuron.max_subthreshold = hn::Load(d, max_subthresholds + slot);
    }
    const Vector new_potential = neuron.update_potential(potential, accepts_input);
    return {new_potential, neuron.is_firing(new_potential)};
  }

  LifNeuron<Tag> uniform_neuron;
  const std::int32_t* leaks;
  const std::int32_t* max_subthresholds;
};

UpdatePass get_lif_update_pass() {
  return [](KernelState& state, const Dynamics& dynamics, std::uint32_t* spike_list) {
    return (state.leaks ? run_update_pass<LifRule<true>> : run_update_pass<LifRule<false>>)(state, dynamics,
                                                                                            spike_list);
  };
}

BatchPass get_lif_batch_pass(std::size_t sample_count) { return batch::select_pass<LifNeuron>(sample_count); }

}  // namespace spikestudy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace spikestudy {

HWY_EXPORT(get_lif_update_pass);
HWY_EXPORT(get_lif_batch_pass);

const NeuronModel lif_neuron{
    .info = {"lif", "LIF", "leaky integrate-and-fire neurons"},
    .select_update_pass = [] { return HWY_DYNAMIC_DISPATCH(get_lif_update_pass)(); },
    .select_batch_pass =
        [](std::size_t sample_count) { return HWY_DYNAMIC_DISPATCH(get_lif_batch_pass)(sample_count); }};

}  // namespace spikestudy
#endif
