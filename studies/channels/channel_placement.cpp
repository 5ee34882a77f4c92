#include "channel_placement.hpp"

#include <algorithm>

#include "spikestudy/encoding/placement.hpp"
#include "spikestudy/geometry/voxels.hpp"

namespace spikestudy {
namespace {

void record_transform(SamplePlan& plan, const std::string& name) {
  get_or_insert(plan.decisions, "position_transform").push_back(name);
}

std::vector<Position> transform_voxel_positions(std::vector<Position> positions, CoordinateSpace coordinate_space,
                                                bool has_box, SamplePlan& plan) {
  const auto& neurons = plan.neuron_layout.get_neurons();
  if (coordinate_space == CoordinateSpace::unknown || coordinate_space == CoordinateSpace::scanner) {
    record_transform(plan, "stretched");
    return scale_to_bounds(positions, neurons);
  }
  if (!is_within_mni_bounds(positions)) {
    plan.notes.push_back(make_note("volume_centered",
                                   "Most voxels lie outside the MNI template, so the volume was centred in the cube."));
    record_transform(plan, "centered");
    return shrink_to_bounds(positions, neurons);
  }
  // SPM and nibabel mark images in MNI space as "aligned".
  if (coordinate_space != CoordinateSpace::talairach) {
    record_transform(plan, "mni_to_talairach");
    std::ranges::transform(positions, positions.begin(), convert_mni_to_talairach);
  }
  if (!has_box) return positions;
  record_transform(plan, "centered");
  return shrink_to_bounds(positions, neurons);
}

/// Gives the unplaced variables evenly spread positions, among which the workers permute them.
void spread_unplaced_variables(Dataset& dataset, std::span<const Position> neurons) {
  std::vector<Position> fixed_positions;
  for (std::size_t c = 0; c < dataset.positions.size(); ++c) {
    if (!std::ranges::binary_search(dataset.unplaced_channels, c)) fixed_positions.push_back(dataset.positions[c]);
  }
  const auto positions = spread_input_positions(neurons, fixed_positions, dataset.unplaced_channels.size());
  for (std::size_t i = 0; i < positions.size(); ++i) dataset.positions[dataset.unplaced_channels[i]] = positions[i];
}

}  // namespace

void set_channel_positions(SamplePlan& plan, const SourcePlan& source_plan, const CubeSection& cube) {
  auto& dataset = plan.dataset;
  for (const auto& channel : source_plan.channels) {
    dataset.channel_names.push_back(channel.name);
    dataset.positions.push_back(channel.position);
  }
  if (source_plan.channels.empty()) return;
  if (source_plan.voxel_space) {
    std::ranges::transform(dataset.positions, std::back_inserter(dataset.voxel_positions), round_position);
    dataset.positions = transform_voxel_positions(dataset.positions, *source_plan.voxel_space, !cube.box.empty(), plan);
    return;
  }
  if (dataset.preprocessing.kind == DataKind::series) {
    dataset.unplaced_channels = source_plan.unplaced_channels;
    return spread_unplaced_variables(dataset, plan.neuron_layout.get_neurons());
  }
  if (dataset.preprocessing.kind != DataKind::fmri) plan.scalp_channels = source_plan.channels;
  if (cube.box.empty()) return;
  record_transform(plan, "stretched");
  dataset.positions = scale_to_bounds(dataset.positions, plan.neuron_layout.get_neurons());
}

}  // namespace spikestudy
