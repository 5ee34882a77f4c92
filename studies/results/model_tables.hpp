#pragma once

#include "spikestudy/store/reader.hpp"

namespace spikestudy {

/// Returns the cube's neurons and then its input neurons, with the columns neuron, type, channel, x, y and z.
Table make_neuron_table(const StoreReader& reader, const std::string& model_id);
/// Returns the columns pre, post and weight.
Table make_synapse_table(const StoreReader& reader, const std::string& model_id);

}  // namespace spikestudy
