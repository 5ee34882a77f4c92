#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace spikestudy {

/// The neurons that fire in each time step of one sample, in compressed sparse row form. For input neurons, channel c
/// of C channels has the ON neuron c and the OFF neuron C + c.
struct Spikes {
  /// The neuron indices of all steps, concatenated. Within a step they are unique, in any order.
  std::vector<std::uint32_t> neurons;
  std::vector<std::uint32_t> step_ends;  ///< Per step, the end offset of its indices in `neurons`.

  std::size_t get_step_count() const { return step_ends.size(); }
  std::span<const std::uint32_t> at(std::size_t step) const {
    const std::size_t begin = step == 0 ? 0 : step_ends[step - 1];
    return std::span(neurons).subspan(begin, step_ends[step] - begin);
  }
  /// Ends the current step, which consists of the indices appended to `neurons` since the previous call.
  void finish_step() { step_ends.push_back(static_cast<std::uint32_t>(neurons.size())); }

  bool operator==(const Spikes&) const = default;
};

/// The spike counts and first-spike times of one sample, which are the input of a readout.
struct Activity {
  std::size_t step_count = 0;
  std::size_t bin_count = 1;                    ///< Step t is in bin t * bin_count / step_count.
  std::vector<std::uint32_t> spike_counts;      ///< Indexed by bin * get_neuron_count() + neuron.
  std::vector<std::int32_t> first_spike_steps;  ///< Per neuron; -1 if it never fired.

  std::size_t get_neuron_count() const { return first_spike_steps.size(); }

  bool operator==(const Activity&) const = default;
};

/// Serializes one or more `activities` with equal dimensions. docs/method/model.md gives the layout.
std::string serialize_activities(std::span<const Activity> activities);

/// Throws an InputError without a location if `blob` is corrupt or has an unsupported version.
std::vector<Activity> deserialize_activities(std::string_view blob);

}  // namespace spikestudy
