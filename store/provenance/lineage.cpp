#include "spikestudy/store/lineage.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "spikestudy/common/table.hpp"

namespace spikestudy {
namespace {

/// Returns the quoted hexadecimal SHA-256 hashes in `text`, by which a document references files.
std::set<std::string> find_hashes(std::string_view text) {
  constexpr std::size_t digit_count = 2 * sizeof(Hash);
  std::set<std::string> hashes;
  for (auto quote = text.find('"'); quote != std::string_view::npos; quote = text.find('"', quote + 1)) {
    const auto remaining_text = text.substr(quote + 1);
    if (remaining_text.find_first_not_of("0123456789abcdef") == digit_count)
      hashes.emplace(remaining_text.substr(0, digit_count));
  }
  return hashes;
}

std::string format_json_pairs(const Cell& object) {
  std::vector<std::string> pairs;
  for (const auto& [name, value] : parse_json<OrderedMap<std::string>>(format_cell(object))) {
    pairs.push_back(fmt::format("{} ({})", name, value));
  }
  return fmt::to_string(fmt::join(pairs, ", "));
}

Lineage::Run read_lineage_run(const StoreReader& reader, std::int64_t id) {
  const auto table = reader.execute_query(
      "SELECT study, key, resolved, strftime('%Y-%m-%dT%H:%M:%SZ', started), strftime('%Y-%m-%dT%H:%M:%SZ', updated),"
      " command_line, version, source_commit, compiler, libraries, hosts, workers, outcome"
      " FROM runs JOIN revisions ON revisions.id = runs.revision JOIN revision_settings USING (revision)"
      " WHERE runs.id = ?",
      {id});
  if (table.rows.empty())
    throw InputError(reader.get_path().string(), fmt::format("is corrupt: run {} is missing", id));
  const auto& row = table.rows.front();
  Lineage::Run run{format_cell(row[0]), format_cell(row[1]), format_cell(row[2]), {},
                   format_cell(row[3]), format_cell(row[4])};
  for (std::size_t column_index = 5; column_index < row.size(); ++column_index) {
    const auto& name = table.columns[column_index];
    const auto text =
        name == "libraries" || name == "hosts" ? format_json_pairs(row[column_index]) : format_cell(row[column_index]);
    if (!text.empty()) run.properties.emplace_back(name, text);
  }
  return run;
}

void add_jobs(const StoreReader& reader, Lineage& lineage) {
  for (auto pending_ids = lineage.root_job_ids; !pending_ids.empty();) {
    const auto id = pending_ids.back();
    pending_ids.pop_back();
    if (lineage.jobs.contains(id)) continue;
    const auto& job = lineage.jobs[id] = reader.read_job(id);
    pending_ids.insert(pending_ids.end(), job.inputs.begin(), job.inputs.end());
    lineage.run_ids_by_job[id] =
        std::get<std::int64_t>(reader.execute_query("SELECT run FROM jobs WHERE id = ?", {id}).rows[0][0]);
  }
}

void add_files(const StoreReader& reader, Lineage& lineage) {
  std::map<std::string, std::string> latest_paths;
  for (const auto& file : reader.list_input_files()) latest_paths[to_hex(file.sha256)] = file.path;
  const auto add_file = [&](std::vector<std::string>& hashes, const std::string& hash) {
    if (!latest_paths.contains(hash)) return;
    hashes.push_back(hash);
    lineage.paths[hash] = latest_paths[hash];
  };
  for (const auto& entry : lineage.jobs) {
    for (const auto& document : entry.second.documents) {
      const auto [entry_position, is_new] = lineage.recordings.try_emplace(document->key);
      if (!is_new) continue;
      for (const auto& hash : find_hashes(document->text)) add_file(entry_position->second, hash);
    }
  }

  std::set<std::string> document_hashes;
  if (!lineage.root_job_ids.empty()) {
    for (const auto& row : reader.execute_query("SELECT text FROM documents WHERE instr(text, 'sha256')").rows) {
      document_hashes.merge(find_hashes(format_cell(row[0])));
    }
  }
  for (const auto& entry : lineage.runs) {
    const auto files = reader.execute_query(
        "SELECT sha256 FROM runs JOIN input_files USING (revision) WHERE runs.id = ?", {entry.first});
    auto& planning_hashes = lineage.planning_files[entry.first];
    for (const auto& row : files.rows) {
      if (!document_hashes.contains(format_cell(row[0]))) add_file(planning_hashes, format_cell(row[0]));
    }
  }
}

void add_sweeps(const StoreReader& reader, Lineage& lineage) {
  std::vector<std::int64_t> tuned_job_ids;
  for (const auto& [id, job] : lineage.jobs) {
    if (job.kind == "final_fold" || job.kind == "classifier" || job.kind == "score_tables") tuned_job_ids.push_back(id);
  }
  if (tuned_job_ids.empty()) return;
  const auto sweeps = reader.execute_query(
      "SELECT study, name, (SELECT count(*) FROM analysis_jobs CROSS JOIN jobs ON jobs.id = job"
      " WHERE analysis = a.id AND kind = 'fold') FROM current_analyses a WHERE complete AND EXISTS"
      " (SELECT 1 FROM analysis_jobs WHERE analysis = a.id AND job IN (SELECT value FROM json_each(?)))",
      {serialize_json(tuned_job_ids)});
  for (const auto& row : sweeps.rows) {
    const auto fold_count = std::get<std::int64_t>(row[2]);
    if (fold_count > 0) lineage.sweeps.push_back({format_cell(row[0]), format_cell(row[1]), fold_count});
  }
}

}  // namespace

Lineage trace_lineage(const StoreReader& reader, std::string description, std::vector<std::int64_t> root_job_ids) {
  Lineage lineage{std::move(description), std::move(root_job_ids)};
  add_jobs(reader, lineage);
  std::set<std::int64_t> run_ids;
  for (const auto& entry : lineage.run_ids_by_job) run_ids.insert(entry.second);
  if (lineage.root_job_ids.empty()) {
    for (const auto& row : reader.execute_query("SELECT id FROM runs").rows)
      run_ids.insert(std::get<std::int64_t>(row[0]));
  }
  for (const auto run_id : run_ids) lineage.runs[run_id] = read_lineage_run(reader, run_id);
  add_files(reader, lineage);
  add_sweeps(reader, lineage);
  return lineage;
}

std::string format_utc_time(std::int64_t unix_time) {
  return fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(static_cast<std::time_t>(unix_time)));
}

}  // namespace spikestudy
