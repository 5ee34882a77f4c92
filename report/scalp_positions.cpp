#include "scalp_positions.hpp"

#include <algorithm>

#include "spikestudy/geometry/electrodes.hpp"

namespace spikestudy::report {
namespace {

constexpr std::size_t channel_column_count = 4;
constexpr double tolerance_mm = 0.1;

/// Returns the 10-05 positions of `names`, if scaling those to the box gives `stored_positions`. A name alone is not
/// sufficient: C1 is also a BioSemi channel name, and a study can give any channel a position. Otherwise returns
/// `stored_positions`, scaled to the whole scalp.
std::vector<Position> restore_subset_positions(std::span<const std::string> names,
                                               std::span<const Position> stored_positions) {
  std::vector<Position> named_positions;
  for (const auto& name : names) {
    if (const auto electrode = find_electrode(name)) named_positions.push_back(electrode->position);
  }
  const auto are_coincident = [](const Position& a, const Position& b) {
    return compute_squared_distance(a, b) < tolerance_mm * tolerance_mm;
  };
  if (std::ranges::equal(scale_to_bounds(named_positions, stored_positions), stored_positions, are_coincident))
    return named_positions;
  std::vector<Position> scalp_positions;
  for (const auto& electrode : get_scalp_electrodes()) scalp_positions.push_back(electrode.position);
  return scale_to_bounds(stored_positions, scalp_positions);
}

void restore_subset_rows(std::span<Row> rows) {
  std::vector<std::string> names;
  std::vector<Position> stored_positions;
  for (const auto& row : rows) {
    const auto cells = std::span(row).last(channel_column_count);
    names.push_back(std::get<std::string>(cells[0]));
    stored_positions.push_back({std::get<double>(cells[1]), std::get<double>(cells[2]), std::get<double>(cells[3])});
  }
  const auto restored_positions = restore_subset_positions(names, stored_positions);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const auto cells = std::span(rows[i]).last(position_axes.size());
    for (std::size_t axis = 0; axis < cells.size(); ++axis) cells[axis] = restored_positions[i].*position_axes[axis];
  }
}

}  // namespace

Table restore_scalp_positions(Table channel_positions) {
  const auto get_subset_cells = [](const Row& row) { return std::span(row).first(row.size() - channel_column_count); };
  auto& rows = channel_positions.rows;
  for (auto first = rows.begin(); first != rows.end();) {
    const auto last = std::find_if_not(first, rows.end(), [&](const Row& row) {
      return std::ranges::equal(get_subset_cells(row), get_subset_cells(*first));
    });
    restore_subset_rows({first, last});
    first = last;
  }
  return channel_positions;
}

}  // namespace spikestudy::report
