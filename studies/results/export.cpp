#include "spikestudy/results/export.hpp"

#include <fmt/format.h>

#include <set>

#include "model_tables.hpp"

namespace spikestudy {
namespace {

Table read_export_source(const StoreReader& reader, const ExportRequest& request) {
  const auto& [table, study, analysis, where] = request.rows;
  if (!request.model.empty())
    return table == "neurons" ? make_neuron_table(reader, request.model) : make_synapse_table(reader, request.model);
  return analysis.empty() ? reader.read_table(table, study) : reader.read_table(table, study, analysis);
}

}  // namespace

Table export_table(const StoreReader& reader, const ExportRequest& request) {
  auto table = select_rows(read_export_source(reader, request), request.rows.where);
  if (!request.wide.factors.empty()) table = pivot_wider(table, request.wide);
  return table;
}

Lineage trace_table(const StoreReader& reader, const TableRequest& request) {
  const auto& [table, study, analysis, where] = request;
  const auto rows = select_rows(reader.read_table_with_job_ids(table, study, analysis), where).rows;
  if (rows.empty())
    throw InputError(reader.get_path().string(), fmt::format("the table \"{}\" has no rows to trace", table));
  std::set<std::int64_t> job_ids;
  for (const auto& row : rows) job_ids.insert(std::get<std::int64_t>(row.front()));
  return trace_lineage(reader, fmt::format("Table {}, {} row{}", table, rows.size(), rows.size() == 1 ? "" : "s"),
                       {job_ids.begin(), job_ids.end()});
}

std::vector<std::string> describe_incomplete_analyses(const StoreReader& reader, const std::string& study) {
  const auto analyses =
      reader.execute_query("SELECT name, study FROM current_analyses WHERE NOT complete AND ? IN ('', study)", {study});
  std::vector<std::string> notes;
  notes.reserve(analyses.rows.size());
  for (const auto& row : analyses.rows) {
    notes.push_back(fmt::format("the analysis \"{}\" of \"{}\" is not complete, so result tables have none of its rows",
                                format_cell(row[0]), format_cell(row[1])));
  }
  return notes;
}

}  // namespace spikestudy
