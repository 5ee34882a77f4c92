#pragma once

// The tables `rows_X` declare no column types, so SQLite would find the text '1' unequal to the number 1. A view gives
// each column the affinity of its values, and SQLite then converts the other operand of a comparison.

#include "database.hpp"

namespace spikestudy {

/// Where a view is defined. A stored view must work in any SQLite client, so it cannot use a custom collation.
enum class ViewScope { stored, connection };

/// Returns the SQL expression for `column` of `rows_<table>`, whose alias is `r`. The expression preserves all values,
/// except that in a column with both text and numbers, the text '1' becomes the number 1.
/// With ViewScope::connection, a factor whose levels are distinct numbers also compares and sorts by those numbers.
std::string build_column_expression(const SQLite::Database& database, const std::string& table,
                                    const std::string& column, ViewScope scope);

/// Registers the collations that views of ViewScope::connection use.
void register_level_collations(SQLite::Database& database);

}  // namespace spikestudy
