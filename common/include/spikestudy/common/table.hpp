#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>
#include <variant>
#include <vector>

#include "spikestudy/common/fields.hpp"

namespace spikestudy {

/// An SQL value: NULL, INTEGER, REAL or TEXT. NaN is treated as NULL.
using Cell = std::variant<std::monostate, std::int64_t, double, std::string>;
using Row = std::vector<Cell>;

/// Returns `cell` as text, or an empty string for NULL. Real numbers keep full precision, unless `should_round` is set:
/// they then have 4 significant digits, or no decimals from a magnitude of 10,000.
std::string format_cell(const Cell& cell, bool should_round = false);

struct Table {
  std::string name;
  std::vector<std::string> columns;
  std::vector<Row> rows;
};

enum class TableFormat { csv, json, table };
inline Choices choices(TableFormat) { return {"csv", "json", "table"}; }

/// Writes `table` to `out`. The formats `csv` and `json` (an array of objects) keep full precision; `table` aligns the
/// columns and rounds numbers. In CSV, text that a spreadsheet would evaluate as a formula is prefixed with an
/// apostrophe.
void write_table(std::ostream& out, const Table& table, TableFormat format);

}  // namespace spikestudy
