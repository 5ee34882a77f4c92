#pragma once

// Result tables have no predefined schema; it is derived from the jobs' output. Table "x" is stored in `rows_x` and
// exposed by the view `x`.

#include <map>

#include "database.hpp"

namespace spikestudy {

/// Inserts the result tables of jobs within one transaction, creating tables and columns as needed.
class RowInserter {
 public:
  explicit RowInserter(SQLite::Database& database);
  void insert(std::int64_t job_id, const Table& table);

 private:
  struct TableLayout {
    std::int64_t id;
    SQLite::Statement insert_row;
  };
  TableLayout& get_or_create_layout(const Table& table);

  SQLite::Database& database_;
  SQLite::Statement insert_job_layout_;
  std::map<std::pair<std::string, std::vector<std::string>>, TableLayout> layouts_;
};

/// Records the jobs of a complete analysis in order, and the result tables to which each of them contributes.
void record_analysis_jobs(SQLite::Database& database, std::int64_t analysis_id, std::span<const std::int64_t> job_ids);

/// Recreates each view whose definition no longer matches the complete analyses of the current revisions.
void refresh_views(SQLite::Database& database);

/// Shadows the stored views that `sql_text` may reference with temporary views of ViewScope::connection. Their columns
/// are typed even if an earlier version wrote the stored views. The file is not modified.
void create_connection_views(SQLite::Database& database, const std::string& sql_text);

/// Returns SQL that selects the rows of one analysis in plan order. Its parameter is the analysis id.
std::string build_analysis_rows_sql(const std::string& table, std::span<const std::string> columns);
/// Returns SQL that selects the current rows, with the job id as the first column. Its parameters are a study name (''
/// for all) and an analysis id (0 for all).
std::string build_rows_with_job_ids_sql(const std::string& table);
/// Returns SQL that selects the rows of one job. Its parameter is the job id.
std::string build_job_rows_sql(const std::string& table, std::span<const std::string> columns);

}  // namespace spikestudy
