#pragma once

// The tables of a group model that contain time courses of its signals and spikes.

#include "cell_models.hpp"
#include "encoding/encoded_samples.hpp"

namespace spikestudy {

/// A trained model with the samples that it was trained on.
struct GroupModel {
  const TrainingContext& context;
  const Cube& cube;
  std::span<const std::size_t> sample_indices;
  const EncodedSamples& inputs;
};

/// Writes the table `example_signal`: the start of the first sample, in the channels with the maximum and the median
/// spike count.
void add_example_signal(TableWriter& tables, const Record& key_columns, const GroupModel& model);

/// Writes the table `cube_activity`: each neuron's spike count in successive frames, during recall of a subset of the
/// training samples.
void add_cube_activity(TableWriter& tables, const Record& key_columns, const GroupModel& model);

/// Writes the table `active_neurons`: the neurons, including input neurons, that fire near each of `latencies_ms`
/// during recall of all training samples.
void add_active_neurons(TableWriter& tables, const Record& key_columns, const GroupModel& model,
                        std::span<const double> latencies_ms);

}  // namespace spikestudy
