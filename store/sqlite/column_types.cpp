#include "column_types.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include <algorithm>
#include <set>

#include "spikestudy/common/text.hpp"
#include "spikestudy/store/levels.hpp"

namespace spikestudy {
namespace {

using NumberParser = std::optional<double> (*)(std::string_view);

struct Collation {
  const char* name;
  NumberParser parse;
};
/// `level_collation` ignores leading zeros, so BIDS session 01 equals 1. `subject_collation` does not: 007 is not 7.
constexpr Collation level_collation{"numeric_level", parse_exact_number};
constexpr Collation subject_collation{"numeric_subject", parse_numeric_level};

/// Orders numbers by value, and before all other text.
template <NumberParser parse>
int compare_levels(void* /*unused*/, int left_size, const void* left_bytes, int right_size, const void* right_bytes) {
  const std::string_view left(static_cast<const char*>(left_bytes), left_size);
  const std::string_view right(static_cast<const char*>(right_bytes), right_size);
  const auto left_number = parse(left);
  const auto right_number = parse(right);
  if (!left_number && !right_number) return left.compare(right);
  if (!left_number || !right_number) return left_number ? -1 : 1;
  if (*left_number == *right_number) return 0;
  return *left_number < *right_number ? -1 : 1;
}

/// Returns whether all `levels` parse as numbers and no two have the same value.
bool are_distinct_numbers(const std::vector<std::string>& levels, NumberParser parse) {
  std::set<double> numbers;
  return std::ranges::all_of(levels, [&](const std::string& level) {
    const auto number = parse(level);
    return number && numbers.insert(*number).second;
  });
}

/// Queries the values of one column in the complete analyses of the current revisions.
class ColumnValues {
 public:
  ColumnValues(const SQLite::Database& database, const std::string& table, const std::string& column)
      : database_(database), table_(table), column_(column), value_expression_("r." + add_double_quotes(column)) {}

  /// Returns the SQLite type names of the values. Within an analysis, only a swept parameter, whose name contains a
  /// dot, can have several types; for other columns, one value per analysis is read.
  std::set<std::string> read_types() const {
    const bool may_be_mixed = column_.find('.') != std::string::npos;
    const auto types = select_per_analysis(fmt::format("typeof({})", value_expression_), "TRUE", may_be_mixed);
    return {types.begin(), types.end()};
  }

  /// Returns whether every text value that SQLite converts to a number survives the round trip, as "1" does and "01"
  /// does not.
  bool can_convert_losslessly() const {
    const auto lossy_condition =
        fmt::format("typeof({0}) = 'text' AND {0} = CAST({0} AS NUMERIC) AND {0} != CAST(CAST({0} AS NUMERIC) AS TEXT)",
                    value_expression_);
    return select_per_analysis(value_expression_, lossy_condition, false).empty();
  }

  bool has_numeric_levels(NumberParser parse) const {
    // The first check avoids a full scan for most columns.
    return are_distinct_numbers(select_per_analysis(value_expression_, "TRUE", false), parse) &&
           are_distinct_numbers(select_per_analysis(value_expression_, "TRUE", true), parse);
  }

 private:
  /// Returns the distinct results of `expression` for the values that satisfy `condition`. Unless `should_read_all` is
  /// set, only the first such value of each analysis is read.
  std::vector<std::string> select_per_analysis(const std::string& expression, std::string_view condition,
                                               bool should_read_all) const {
    auto select = sql::prepare_statement(
        database_, fmt::format(R"(SELECT DISTINCT {0} FROM table_jobs j CROSS JOIN rows_{1} r ON r."#job" = j.job )"
                               "WHERE j.analysis = ? AND j.name = '{1}' AND {2} IS NOT NULL AND {3} LIMIT {4}",
                               expression, table_, value_expression_, condition, should_read_all ? -1 : 1));
    std::set<std::string> results;
    for (const auto analysis_id : sql::fetch_integers(sql::prepare_statement(
             database_,
             "SELECT a.id FROM current_analyses a JOIN analysis_tables t ON t.analysis = a.id WHERE a.complete"
             " AND t.name = ? AND EXISTS (SELECT 1 FROM json_each(t.columns) WHERE value = ? COLLATE NOCASE)",
             table_, column_))) {
      select.bind(1, analysis_id);
      while (select.executeStep()) results.insert(select.getColumn(0).getString());
      select.reset();
    }
    return {results.begin(), results.end()};
  }

  const SQLite::Database& database_;
  std::string table_;
  std::string column_;
  std::string value_expression_;
};

}  // namespace

std::string build_column_expression(const SQLite::Database& database, const std::string& table,
                                    const std::string& column, ViewScope scope) {
  const ColumnValues values(database, table, column);
  const auto types = values.read_types();
  auto value_expression = "r." + add_double_quotes(column);
  if (types.empty()) return value_expression;
  if (!types.contains("text")) {
    // A cast to NUMERIC changes neither an integer nor a real number.
    return fmt::format("CAST({} AS {})", value_expression, types.contains("integer") ? "NUMERIC" : "REAL");
  }
  if (types.size() == 1) {
    const auto& collation = column == "subject" ? subject_collation : level_collation;
    const bool is_numeric = scope == ViewScope::connection && values.has_numeric_levels(collation.parse);
    return fmt::format("CAST({} AS TEXT){}", value_expression,
                       is_numeric ? fmt::format(" COLLATE {}", collation.name) : "");
  }
  // The column has both text and numbers, as `truth` does in a store with a classification and a regression. A plain
  // cast would corrupt one of them, so this emulates a NUMERIC column. A scalar subquery has the affinity of its last
  // SELECT.
  if (!values.can_convert_losslessly()) return value_expression;
  return fmt::format(
      "(SELECT CASE WHEN {0} = CAST({0} AS NUMERIC) THEN CAST({0} AS NUMERIC) ELSE {0} END"
      " UNION ALL SELECT CAST(NULL AS NUMERIC) LIMIT 1)",
      value_expression);
}

void register_level_collations(SQLite::Database& database) {
  database.check(sqlite3_create_collation(database.getHandle(), level_collation.name, SQLITE_UTF8, nullptr,
                                          compare_levels<level_collation.parse>));
  database.check(sqlite3_create_collation(database.getHandle(), subject_collation.name, SQLITE_UTF8, nullptr,
                                          compare_levels<subject_collation.parse>));
}

}  // namespace spikestudy
