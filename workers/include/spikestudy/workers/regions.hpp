#pragma once

#include <optional>

#include "spikestudy/geometry/geometry.hpp"
#include "spikestudy/workers/cohort.hpp"
#include "spikestudy/workers/documents.hpp"

namespace spikestudy {

/// The atlas regions of a cube's neurons and of a dataset's voxels.
struct RegionLabels {
  /// The distinct names of the regions that contain a neuron or a voxel, in the order of the atlas's label numbers.
  std::vector<std::string> names;
  /// Indices into `names`, in the order of NeuronLayout::get_neurons(). Unset for a neuron outside all regions.
  std::vector<std::optional<std::size_t>> neuron_regions;
  /// Indices into `names`, per channel. Empty for scalp electrodes.
  std::vector<std::optional<std::size_t>> channel_regions;

  /// Returns an empty string for a neuron outside all regions.
  std::string get_neuron_region(std::size_t neuron_index) const { return get_name(neuron_regions.at(neuron_index)); }
  /// Returns an empty string for a scalp electrode, or a voxel outside all regions.
  std::string get_channel_region(std::size_t channel_index) const {
    return channel_regions.empty() ? "" : get_name(channel_regions.at(channel_index));
  }

  Fields fields() {
    return {{"names", names}, {"neuron_regions", neuron_regions}, {"channel_regions", channel_regions}};
  }

 private:
  std::string get_name(std::optional<std::size_t> index) const { return index ? names.at(*index) : ""; }
};

/// The voxels of a dataset, for the table `channel_regions`. Both members are empty for scalp electrodes.
struct AtlasVoxels {
  std::vector<std::string> channel_names;
  std::vector<Position> positions;  ///< In the atlas's space, in mm.

  Fields fields() { return {{"channel_names", channel_names}, {"positions", positions}}; }
};

/// Returns a job that writes the tables `neuron_regions` and `channel_regions`.
Job make_region_tables_job(TypedDocument<Cohort> cohort, const RegionLabels& regions, const AtlasVoxels& voxels);

}  // namespace spikestudy
