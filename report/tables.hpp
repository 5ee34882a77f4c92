#pragma once

// The tables that are embedded in the page. Those that grow with channels times subjects, or with samples, are
// aggregated by SQLite.

#include <optional>

#include "spikestudy/store/reader.hpp"

namespace spikestudy::report {

/// A table with more rows is omitted, to keep the browser responsive, and the page shows a message.
constexpr std::size_t max_page_rows = 500'000;

struct PageTable {
  std::string_view source;  ///< The result table, whose name the page's table keeps.
  bool is_rounded = false;  ///< For numbers that are only plotted.
  std::vector<std::string_view> dropped_columns;
  std::string_view condition = "TRUE";  ///< An SQL expression.
  /// If set, rows are grouped by all other columns. Each group has the means of these columns and a `count` column.
  std::optional<std::vector<std::string_view>> averaged_columns;
};

std::vector<PageTable> list_page_tables(bool is_regression);

/// The result tables of one complete analysis.
class AnalysisTables {
 public:
  AnalysisTables(const StoreReader& reader, const std::string& study, const std::string& analysis);

  bool has_table(std::string_view source) const;
  /// Returns the rows in the store's order, at most `max_page_rows` + 1 of them.
  Table read_table(const PageTable& table) const;

 private:
  const StoreReader& reader_;
  Row query_parameters_;  ///< The names of the study and the analysis.
  OrderedMap<std::vector<std::string>> columns_by_table_;
};

}  // namespace spikestudy::report
