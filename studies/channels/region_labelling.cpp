#include "region_labelling.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "spikestudy/geometry/voxels.hpp"

namespace spikestudy {
namespace {

/// An explicitly empty `volume` disables an inherited atlas.
bool has_atlas(const AnalysisContext& context, const AtlasParameters& parameters) {
  if (!parameters.volume.empty()) return true;
  const auto& study = context.study_file->get_json();
  const auto has_volume_key = [](const Json& json) {
    return json.contains("atlas") && json["atlas"].contains("volume");
  };
  return (!parameters.labels.empty() || parameters.space) && !has_volume_key(study) &&
         !has_volume_key(study.at("analyses").at(context.analysis.name));
}

const Atlas& open_atlas(const AnalysisContext& context, const Sections& sections) {
  const auto& parameters = sections.atlas;
  if (parameters.volume.empty())
    throw InputError(context.format_location("atlas.volume"), "is required; set it to the path of the label image");
  if (parameters.labels.empty())
    throw InputError(context.format_location("atlas.labels"), "is required; set it to the path of the label table");
  const auto volume_file = context.study_file->resolve_path(parameters.volume);
  if (!is_nifti_path(volume_file))
    throw InputError(context.format_location("atlas.volume"), "must be a .nii or .nii.gz file; convert the image");
  return context.input_cache->load_atlas(volume_file, context.study_file->resolve_path(parameters.labels),
                                         sections.data.read_options.encoding);
}

AtlasSpace resolve_atlas_space(const AnalysisContext& context, const AtlasParameters& parameters, const Atlas& atlas,
                               std::vector<Note>& notes) {
  const auto declared_space = find_standard_space(atlas.get_declared_space());
  if (!parameters.space && !declared_space) {
    throw InputError(context.format_location("atlas.space"),
                     fmt::format(R"(is required, as the header of {} declares neither space; set it to "mni" or )"
                                 R"("talairach")",
                                 parameters.volume));
  }
  if (parameters.space && declared_space && parameters.space != declared_space) {
    notes.push_back(make_note("atlas_space_overridden", "atlas.space is {}, although the atlas's header declares {}.",
                              get_enum_name(*parameters.space), get_enum_name(*declared_space)));
  }
  return parameters.space ? *parameters.space : *declared_space;
}

/// Returns the standard space of the recordings' voxels. Throws InputError if they are not known to be in one.
AtlasSpace resolve_voxel_space(const AnalysisContext& context, const AtlasParameters& parameters,
                               CoordinateSpace declared_space, std::span<const Position> positions) {
  const auto location = context.format_location("atlas.volume");
  if (declared_space == CoordinateSpace::unknown || declared_space == CoordinateSpace::scanner) {
    throw InputError(location,
                     "needs recordings in MNI or Talairach space, but theirs is the scanner's or unknown; normalise "
                     "them, or remove the atlas");
  }
  if (!is_within_mni_bounds(positions)) {
    throw InputError(location,
                     "needs recordings in MNI or Talairach space, but most voxels lie outside the MNI template; "
                     "correct their affine, or remove the atlas");
  }
  if (const auto space = find_standard_space(declared_space)) return *space;
  if (parameters.assumes_mni_recordings) return AtlasSpace::mni;
  throw InputError(location,
                   "needs recordings in MNI or Talairach space, but their headers declare only an alignment to some "
                   "other image; set atlas.assume_mni_recordings to true if they are normalised to MNI space");
}

/// Both spans are in the space of `atlas`. Labels with the same name form one region.
RegionLabels find_regions(const Atlas& atlas, std::span<const Position> neurons, std::span<const Position> voxels,
                          std::vector<Note>& notes) {
  std::set<std::int32_t> labels;
  for (const auto positions : {neurons, voxels}) {
    for (const auto& position : positions) labels.insert(atlas.find_label(position));
  }
  labels.erase(0);
  RegionLabels regions;
  std::map<std::string, std::size_t> region_indices;
  for (const auto label : labels) {
    const auto& name = atlas.get_name(label);
    if (region_indices.emplace(name, regions.names.size()).second) regions.names.push_back(name);
  }
  if (regions.names.size() < labels.size()) {
    notes.push_back(make_note("atlas_labels_merged",
                              "Atlas labels that share a name were merged, so {} labels form {} regions.",
                              labels.size(), regions.names.size()));
  }
  const auto find_region_index = [&](const Position& position) {
    const auto label = atlas.find_label(position);
    return label == 0 ? std::nullopt : std::optional(region_indices.at(atlas.get_name(label)));
  };
  std::ranges::transform(neurons, std::back_inserter(regions.neuron_regions), find_region_index);
  std::ranges::transform(voxels, std::back_inserter(regions.channel_regions), find_region_index);
  return regions;
}

}  // namespace

std::optional<AtlasSpace> find_standard_space(CoordinateSpace space) {
  if (space == CoordinateSpace::mni) return AtlasSpace::mni;
  return space == CoordinateSpace::talairach ? std::optional(AtlasSpace::talairach) : std::nullopt;
}

std::vector<Position> convert_to_space(std::vector<Position> positions, AtlasSpace source_space,
                                       AtlasSpace target_space) {
  if (source_space != target_space) {
    std::ranges::transform(positions, positions.begin(),
                           target_space == AtlasSpace::mni ? apply_tal2icbm : apply_icbm2tal);
  }
  return positions;
}

void set_region_labels(SamplePlan& plan, const AnalysisContext& context, const Sections& sections,
                       std::optional<CoordinateSpace> voxel_space) {
  const auto& parameters = sections.atlas;
  if (!has_atlas(context, parameters)) return;
  if (sections.data.kind == DataKind::series)
    throw InputError(context.format_location("atlas.volume"),
                     "does not apply to a series, whose variables have no anatomical positions");
  const auto& atlas = open_atlas(context, sections);
  const auto atlas_space = resolve_atlas_space(context, parameters, atlas, plan.notes);
  const auto& dataset = plan.dataset;
  if (dataset.channel_names.empty()) return;  // The recordings have errors.

  const auto location = context.format_location("atlas.volume");
  if (voxel_space || dataset.preprocessing.kind == DataKind::fmri) {
    const auto source_space = resolve_voxel_space(context, parameters, voxel_space.value_or(CoordinateSpace::unknown),
                                                  dataset.voxel_positions);
    plan.atlas_voxels = {dataset.channel_names, convert_to_space(dataset.voxel_positions, source_space, atlas_space)};
  }
  const bool requires_neuron_regions = !voxel_space || !context.analysis.type->is_prediction;
  std::vector<Position> neurons;
  if (sections.cube.box.empty()) {
    neurons = convert_to_space(plan.neuron_layout.get_neurons(), AtlasSpace::talairach, atlas_space);
  } else if (requires_neuron_regions) {
    throw InputError(location, "cannot be combined with cube.box, whose neurons have no anatomical positions");
  } else {
    plan.notes.push_back(make_note(
        "box_without_regions", "The neurons of cube.box have no anatomical positions, so only voxels have regions."));
  }

  auto regions = find_regions(atlas, neurons, plan.atlas_voxels.positions, plan.notes);
  regions.neuron_regions.resize(plan.neuron_layout.get_neurons().size());
  const bool has_neuron_region =
      std::ranges::any_of(regions.neuron_regions, [](const auto& index) { return index.has_value(); });
  if (regions.names.empty() || (requires_neuron_regions && !has_neuron_region)) {
    throw InputError(location, fmt::format("has no region that contains a {}; check the atlas's affine and space",
                                           requires_neuron_regions ? "neuron" : "neuron or voxel"));
  }
  get_or_insert(plan.decisions, "atlas_space").push_back(get_enum_name(atlas_space));
  plan.regions = std::move(regions);
}

}  // namespace spikestudy
