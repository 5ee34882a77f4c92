#include "result_tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "column_types.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

using TextList = std::vector<std::string>;

TextList::iterator find_column(TextList& columns, const std::string& name) {
  return std::ranges::find(columns, to_lowercase(name), to_lowercase);
}

/// Returns the union of the columns in `json_lists`. A new column is inserted before its successor in its list, so that
/// factor columns stay adjacent.
TextList merge_column_lists(const TextList& json_lists) {
  TextList merged;
  for (const auto& json_list : json_lists) {
    auto insert_position = merged.end();
    const auto columns = sql::from_json_list(json_list);
    for (const auto& column : std::views::reverse(columns)) {
      const auto match = find_column(merged, column);
      insert_position = match != merged.end() ? match : merged.insert(insert_position, column);
    }
  }
  return merged;
}

void create_table_and_columns(SQLite::Database& database, const Table& table) {
  // Columns have no declared type, so SQLite converts nothing: the subject "007" stays text.
  database.exec(fmt::format(R"(CREATE TABLE IF NOT EXISTS rows_{} ("#job" INTEGER REFERENCES jobs, "#row" INTEGER, )"
                            R"(PRIMARY KEY ("#job", "#row")) WITHOUT ROWID)",
                            table.name));
  auto existing_columns = sql::fetch_strings(
      sql::prepare_statement(database, "SELECT name FROM pragma_table_info(?)", "rows_" + table.name));
  for (const auto& column : table.columns) {
    if (find_column(existing_columns, column) != existing_columns.end()) continue;
    database.exec(fmt::format("ALTER TABLE rows_{} ADD COLUMN {}", table.name, add_double_quotes(column)));
  }
}

std::string format_select_list(std::span<const std::string> columns) {
  std::string select_list;
  for (const auto& column : columns) {
    select_list += fmt::format("{0}r.{1} AS {1}", select_list.empty() ? "" : ", ", add_double_quotes(column));
  }
  return select_list;
}

TextList read_view_columns(const SQLite::Database& database, const std::string& table) {
  auto json_lists =
      sql::fetch_strings(sql::prepare_statement(database,
                                                "SELECT t.columns FROM studies s JOIN analyses a USING (revision)"
                                                " JOIN analysis_tables t ON t.analysis = a.id"
                                                " WHERE a.complete AND t.name = ? ORDER BY s.name, a.position",
                                                table));
  // If no complete analysis has this table, the view keeps all known columns, so that queries remain valid.
  if (json_lists.empty())
    json_lists =
        sql::fetch_strings(sql::prepare_statement(database, "SELECT columns FROM layouts WHERE name = ?", table));
  return merge_column_lists(json_lists);
}

std::string build_view_sql(const SQLite::Database& database, const std::string& table, ViewScope scope) {
  auto columns = read_view_columns(database, table);
  std::string select_list;
  for (const auto& column : columns) {
    // A user's factor may also be named "study" or "analysis".
    auto alias = column;
    if (const auto name = to_lowercase(column); name == "study" || name == "analysis") {
      while (find_column(columns, alias) != columns.end()) alias += '_';
    }
    select_list +=
        fmt::format(", {} AS {}", build_column_expression(database, table, column, scope), add_double_quotes(alias));
  }
  return fmt::format(R"(CREATE {2}VIEW "{0}" AS SELECT s.name AS study, a.name AS analysis{1}
FROM studies s CROSS JOIN analyses a ON a.revision = s.revision AND a.complete
CROSS JOIN table_jobs j ON j.analysis = a.id AND j.name = '{0}' CROSS JOIN rows_{0} r ON r."#job" = j.job
ORDER BY s.name, a.position, j.position, r."#row")",
                     table, select_list, scope == ViewScope::connection ? "TEMP " : "");
}

}  // namespace

RowInserter::RowInserter(SQLite::Database& database)
    : database_(database), insert_job_layout_(database, "INSERT INTO job_layouts VALUES (?, ?)") {}

RowInserter::TableLayout& RowInserter::get_or_create_layout(const Table& table) {
  const std::pair key(table.name, table.columns);
  if (const auto match = layouts_.find(key); match != layouts_.end()) return match->second;

  const auto columns = sql::to_json_list(table.columns);
  auto id = sql::fetch_integer(
      sql::prepare_statement(database_, "SELECT id FROM layouts WHERE name = ? AND columns = ?", table.name, columns));
  if (id == 0) {
    create_table_and_columns(database_, table);
    sql::execute_statement(database_, "INSERT INTO layouts (name, columns) VALUES (?, ?)", table.name, columns);
    id = database_.getLastInsertRowid();
  }
  std::string column_list;
  std::string placeholders;
  for (const auto& column : table.columns) {
    column_list += ", " + add_double_quotes(column);
    placeholders += ", ?";
  }
  const auto insert_sql =
      fmt::format(R"(INSERT INTO rows_{} ("#job", "#row"{}) VALUES (?, ?{}))", table.name, column_list, placeholders);
  return layouts_.emplace(key, TableLayout{id, sql::prepare_statement(database_, insert_sql)}).first->second;
}

void RowInserter::insert(std::int64_t job_id, const Table& table) {
  auto& layout = get_or_create_layout(table);
  sql::execute_statement(insert_job_layout_, job_id, layout.id);
  std::int64_t row_index = 0;
  for (const auto& row : table.rows) {
    int parameter_index = 2;
    for (const auto& cell : row) sql::bind_cell(layout.insert_row, ++parameter_index, cell);
    sql::execute_statement(layout.insert_row, job_id, row_index++);
  }
}

void record_analysis_jobs(SQLite::Database& database, std::int64_t analysis_id, std::span<const std::int64_t> job_ids) {
  for (const char* table : {"analysis_jobs", "table_jobs", "analysis_tables"}) {
    sql::execute_statement(database, fmt::format("DELETE FROM {} WHERE analysis = ?", table), analysis_id);
  }
  auto insert = sql::prepare_statement(database, "INSERT INTO analysis_jobs VALUES (?, ?, ?)");
  std::int64_t position = 0;
  for (const auto job_id : job_ids) sql::execute_statement(insert, analysis_id, position++, job_id);

  const std::string from_clause =
      " FROM analysis_jobs a CROSS JOIN job_layouts j ON j.job = a.job CROSS JOIN layouts l ON l.id = j.layout"
      " WHERE a.analysis = ?";
  sql::execute_statement(database, "INSERT INTO table_jobs SELECT a.analysis, l.name, a.position, a.job" + from_clause,
                         analysis_id);
  std::map<std::string, TextList> column_lists_by_table;
  auto layouts = sql::prepare_statement(
      database, "SELECT l.name, l.columns" + from_clause + " GROUP BY l.id ORDER BY min(a.position)", analysis_id);
  while (layouts.executeStep())
    column_lists_by_table[layouts.getColumn(0).getString()].push_back(layouts.getColumn(1).getString());
  for (const auto& [name, json_lists] : column_lists_by_table) {
    sql::execute_statement(database, "INSERT INTO analysis_tables VALUES (?, ?, ?)", analysis_id, name,
                           sql::to_json_list(merge_column_lists(json_lists)));
  }
}

void refresh_views(SQLite::Database& database) {
  for (const auto& table : sql::fetch_strings(sql::prepare_statement(database, "SELECT DISTINCT name FROM layouts"))) {
    const auto expected_sql = build_view_sql(database, table, ViewScope::stored);
    if (sql::fetch_strings(sql::prepare_statement(database, "SELECT sql FROM sqlite_master WHERE name = ?", table)) !=
        TextList{expected_sql}) {
      database.exec(fmt::format(R"(DROP VIEW IF EXISTS "{}"; {})", table, expected_sql));
    }
  }
}

void create_connection_views(SQLite::Database& database, const std::string& sql_text) {
  const auto lower_case_sql = to_lowercase(sql_text);
  for (const auto& table : sql::fetch_strings(sql::prepare_statement(database, "SELECT DISTINCT name FROM layouts"))) {
    if (lower_case_sql.find(table) != std::string::npos)
      database.exec(build_view_sql(database, table, ViewScope::connection));
  }
}

std::string build_analysis_rows_sql(const std::string& table, std::span<const std::string> columns) {
  return fmt::format(R"(SELECT {1} FROM table_jobs j CROSS JOIN rows_{0} r ON r."#job" = j.job )"
                     R"(WHERE j.analysis = ? AND j.name = '{0}' ORDER BY j.position, r."#row")",
                     table, format_select_list(columns));
}

std::string build_rows_with_job_ids_sql(const std::string& table) {
  return fmt::format(
      R"(SELECT r.*, a.study, a.name AS analysis FROM current_analyses a )"
      R"(CROSS JOIN table_jobs j ON j.analysis = a.id AND j.name = '{0}' )"
      R"(CROSS JOIN rows_{0} r ON r."#job" = j.job WHERE a.complete AND ?1 IN ('', a.study) AND ?2 IN (0, a.id))",
      table);
}

std::string build_job_rows_sql(const std::string& table, std::span<const std::string> columns) {
  return fmt::format(R"(SELECT {} FROM rows_{} r WHERE r."#job" = ? ORDER BY r."#row")", format_select_list(columns),
                     table);
}

}  // namespace spikestudy
