#pragma once

// Selection of rows by conditions such as "band=alpha,theta", and of columns by name.

#include "spikestudy/common/table.hpp"
#include "spikestudy/readers/text_table.hpp"

namespace spikestudy {

using Names = std::vector<std::string>;

inline Field make_where_field(Names& condition_texts) {
  return {"where", condition_texts,
          "Keep only the rows with column=level, or with any of column=level,level. A level may contain commas."};
}

/// Returns the indices of the rows that satisfy all of `condition_texts`. Throws InputError if there is none, or if a
/// condition names an unknown column or level.
std::vector<std::size_t> find_matching_rows(const TextTable& text_table, const Names& condition_texts);
/// Returns the rows of `table` that satisfy all of `condition_texts`, and throws as find_matching_rows() does.
Table select_rows(Table table, const Names& condition_texts);

/// Returns the index of each of `names`. Throws one InputError for all unknown and repeated names.
std::vector<std::size_t> find_distinct_columns(const TextTable& text_table, const Names& names);

/// Converts `table` for the functions above, whose errors then have the table's name as their location.
inline TextTable to_text_table(const Table& table) { return TextTable::from_table("table " + table.name, table); }

}  // namespace spikestudy
