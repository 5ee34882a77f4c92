#include "spikestudy/cube/neuron_model.hpp"

#include <array>

namespace spikestudy {

std::span<const NeuronModel* const> NeuronModel::get_registry() {
  static constexpr std::array registry{&lif_neuron, &izhikevich_neuron};
  return registry;
}

}  // namespace spikestudy
