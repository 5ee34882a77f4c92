#include "map_sampling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "region_labelling.hpp"
#include "spikestudy/cube/parameter_map.hpp"
#include "spikestudy/readers/positions.hpp"

namespace spikestudy {
namespace {

constexpr double missing_map_value = std::numeric_limits<double>::quiet_NaN();

/// Returns the value of the voxel that contains each neuron. A voxel of 0 is background.
std::vector<double> sample_map_volume(const AnalysisContext& context, const CubeSection& cube,
                                      const std::vector<Position>& neurons) {
  if (!cube.box.empty()) {
    throw InputError(context.format_location("cube.map"),
                     "is a volume, but the neurons of cube.box have no anatomical positions; use a table");
  }
  const auto& volume = context.input_cache->load_volume(context.study_file->resolve_path(cube.map));
  const auto space = cube.map_space ? cube.map_space : find_standard_space(volume.locator.get_declared_space());
  if (!space) {
    throw InputError(
        context.format_location("cube.map_space"),
        fmt::format(R"(is required, as the header of {} declares neither space; set it to "mni" or "talairach")",
                    cube.map));
  }
  std::vector<double> values;
  for (const auto& position : convert_to_space(neurons, AtlasSpace::talairach, *space)) {
    const auto voxel_index = volume.locator.find_voxel_index(position);
    values.push_back(voxel_index && volume.values[*voxel_index] != 0 ? volume.values[*voxel_index] : missing_map_value);
  }
  return values;
}

Position read_map_position(const TextTable& table, std::size_t row, const PositionColumns& columns, AtlasSpace space) {
  return convert_to_space({read_position(table, row, columns)}, space, AtlasSpace::talairach).front();
}

/// Throws InputError if the table also has positions, and they are not those of `neurons`.
std::vector<double> read_indexed_map_values(const TextTable& table, std::size_t value_column, AtlasSpace space,
                                            std::span<const Position> neurons) {
  constexpr double max_squared_distance_mm2 = 1;
  const auto neuron_column = table.get_column_index("neuron");
  const auto position_columns = table.find_column("x") ? std::optional(get_position_columns(table)) : std::nullopt;
  std::vector<double> values(neurons.size(), missing_map_value);
  std::map<std::size_t, std::size_t> row_by_neuron;
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    const auto value = table.get_optional_number(row, value_column);
    if (!value) continue;
    const auto make_error = [&](const std::string& cause) {
      return InputError(table.format_location(row, neuron_column), cause);
    };
    const double number = table.get_number(row, neuron_column);
    if (number != std::floor(number) || number < 0 || number >= static_cast<double>(neurons.size())) {
      throw make_error(fmt::format("must be a neuron number from 0 to {}, not {}", neurons.size() - 1,
                                   table.get_text(row, neuron_column)));
    }
    const auto neuron_index = static_cast<std::size_t>(number);
    if (const auto [entry, is_new] = row_by_neuron.emplace(neuron_index, row); !is_new) {
      throw make_error(fmt::format("repeats neuron {} of line {}; remove one of the two lines", neuron_index,
                                   table.get_line_number(entry->second)));
    }
    if (position_columns && compute_squared_distance(read_map_position(table, row, *position_columns, space),
                                                     neurons[neuron_index]) > max_squared_distance_mm2) {
      throw make_error(fmt::format(R"(neuron {} is not at this row's "x", "y" and "z"; remove "neuron" or those )"
                                   "columns",
                                   neuron_index));
    }
    values[neuron_index] = *value;
  }
  return values;
}

/// Throws InputError if `positions` cannot be millimetres. All of them would then be nearest to the same few neurons.
void check_map_position_scale(const TextTable& table, std::span<const Position> positions,
                              std::span<const Position> neurons) {
  const auto compute_diagonal = [](std::span<const Position> points) {
    const auto box = compute_bounding_box(points);
    return std::sqrt(compute_squared_distance(box.min_corner, box.max_corner));
  };
  const double diagonal = compute_diagonal(positions), neuron_diagonal = compute_diagonal(neurons);
  if (diagonal >= neuron_diagonal / 50) return;
  throw InputError(table.get_path().string(),
                   fmt::format("has positions that span {:.3g}, but the neurons span {:.3g} mm; give `x`, `y` and `z` "
                               "in millimetres",
                               diagonal, neuron_diagonal));
}

std::vector<double> sample_map_table(const AnalysisContext& context, const CubeSection& cube,
                                     const std::vector<Position>& neurons) {
  const auto table = context.open_table(cube.map);
  const auto value_column = table.get_column_index(cube.map_column);
  const auto space = cube.map_space.value_or(AtlasSpace::talairach);
  if (table.find_column("neuron")) return read_indexed_map_values(table, value_column, space, neurons);
  if (!table.find_column("x"))
    throw InputError(table.get_path().string(), R"(needs the column "neuron", or the columns "x", "y" and "z")");
  if (!cube.box.empty() && space == AtlasSpace::mni) {
    throw InputError(context.format_location("cube.map_space"),
                     "cannot be \"mni\" with cube.box, whose neurons have no anatomical positions");
  }
  const auto position_columns = get_position_columns(table);
  std::vector<Position> positions;
  std::vector<double> values;
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    if (const auto value = table.get_optional_number(row, value_column)) {
      positions.push_back(read_map_position(table, row, position_columns, space));
      values.push_back(*value);
    }
  }
  if (positions.empty()) return {};
  check_map_position_scale(table, positions, neurons);
  return find_nearest_values(neurons, positions, values);
}

}  // namespace

void set_map_scores(SamplePlan& plan, const AnalysisContext& context, const CubeSection& cube) {
  if (cube.map.empty()) return;
  const auto& neurons = plan.neuron_layout.get_neurons();
  const bool is_volume = is_nifti_path(cube.map);
  const auto values = is_volume ? sample_map_volume(context, cube, neurons) : sample_map_table(context, cube, neurons);
  const auto value_count = std::ranges::count_if(values, [](double value) { return std::isfinite(value); });
  if (value_count == 0) {
    throw InputError(
        context.format_location("cube.map"),
        fmt::format("{} has a value for no neuron; check its values, its coordinates and cube.map_space", cube.map));
  }
  plan.neuron_layout.map_scores = compute_map_scores(values);
  if (plan.neuron_layout.map_scores.empty()) {
    plan.notes.push_back(make_note("map_uniform",
                                   "The parameter map has the same value at all {} neurons that it covers, so it has "
                                   "no effect. Missing values, and voxels of 0, are ignored.",
                                   value_count));
  } else if (value_count < std::ssize(neurons)) {
    plan.notes.push_back(make_note("map_incomplete",
                                   "The parameter map has a value for {} of {} neurons. The others keep cube.threshold "
                                   "and cube.leak.",
                                   value_count, neurons.size()));
  }
}

}  // namespace spikestudy
