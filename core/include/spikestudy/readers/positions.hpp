#pragma once

#include "spikestudy/common/error.hpp"
#include "spikestudy/geometry/geometry.hpp"
#include "spikestudy/readers/text_table.hpp"

namespace spikestudy {

struct PositionColumns {
  std::size_t x_index, y_index, z_index;
};

/// Throws InputError if `table` lacks one of the columns `x`, `y` and `z`.
inline PositionColumns get_position_columns(const TextTable& table) {
  return {table.get_column_index("x"), table.get_column_index("y"), table.get_column_index("z")};
}

/// Throws InputError if a cell of `row` in `columns` is not a number.
inline Position read_position(const TextTable& table, std::size_t row, const PositionColumns& columns) {
  return {table.get_number(row, columns.x_index), table.get_number(row, columns.y_index),
          table.get_number(row, columns.z_index)};
}

/// Returns the result of read_position() for each row. Throws InputError if `table` has no rows.
inline std::vector<Position> read_positions(const TextTable& table) {
  if (table.get_row_count() == 0) throw InputError(table.get_path().string(), "has no rows");
  const auto columns = get_position_columns(table);
  std::vector<Position> positions;
  positions.reserve(table.get_row_count());
  for (std::size_t row = 0; row < table.get_row_count(); ++row) positions.push_back(read_position(table, row, columns));
  return positions;
}

}  // namespace spikestudy
