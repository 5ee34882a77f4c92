#pragma once

#include "data/sample_plan.hpp"

namespace spikestudy {

/// Returns std::nullopt unless `space` is MNI or Talairach.
std::optional<AtlasSpace> find_standard_space(CoordinateSpace space);

std::vector<Position> convert_to_space(std::vector<Position> positions, AtlasSpace source_space,
                                       AtlasSpace target_space);

/// Sets `plan.regions` and `plan.atlas_voxels` if `sections` has an atlas. The neurons and the channel positions of
/// `plan` must be set. `voxel_space` is unset for scalp electrodes. Throws InputError if the atlas is invalid, or if
/// the positions are not anatomical.
void set_region_labels(SamplePlan& plan, const AnalysisContext& context, const Sections& sections,
                       std::optional<CoordinateSpace> voxel_space);

}  // namespace spikestudy
