// The methods of StoreReader that read job records, their tables and their blobs.

#include <fmt/format.h>

#include "spikestudy/store/packing.hpp"
#include "spikestudy/store/reader.hpp"
#include "sqlite/read_access.hpp"
#include "sqlite/result_tables.hpp"

namespace spikestudy {

std::vector<std::int64_t> StoreReader::list_jobs(const std::string& study, const std::string& analysis,
                                                 const std::string& kind) const {
  return sql::run_read_transaction(path_, *database_, [&] {
    return sql::fetch_integers(
        sql::prepare_statement(*database_,
                               "SELECT job FROM analysis_jobs WHERE analysis = ?1 AND (?2 = '' OR"
                               " (SELECT kind FROM jobs WHERE id = job) = ?2) ORDER BY position",
                               find_analysis(study, analysis), kind));
  });
}

std::vector<std::int64_t> StoreReader::list_current_jobs(const std::string& study) const {
  return sql::run_read_transaction(path_, *database_, [&] {
    return sql::fetch_integers(sql::prepare_statement(
        *database_,
        "WITH a AS (SELECT * FROM current_analyses WHERE ?1 IN ('', study))"
        " SELECT job FROM a JOIN analysis_jobs ON analysis = a.id WHERE complete UNION SELECT id FROM jobs"
        " WHERE run IN (SELECT runs.id FROM a JOIN runs USING (revision) WHERE NOT complete) ORDER BY 1",
        study));
  });
}

SharedDocument StoreReader::read_document(std::int64_t job_id, std::int64_t document_id) const {
  auto row = sql::prepare_statement(*database_, "SELECT key, text FROM documents WHERE id = ?", document_id);
  if (!row.executeStep())
    throw InputError(path_.string(), fmt::format("document {} of job {} is missing", document_id, job_id));
  const auto key = sql::to_hash(row.getColumn(0));
  auto& cached_document = document_cache_[key];
  if (!cached_document) cached_document = std::make_shared<const Document>(Document{key, row.getColumn(1).getString()});
  return cached_document;
}

JobRecord StoreReader::read_job(std::int64_t job_id) const {
  return sql::run_read_transaction(path_, *database_, [&] {
    auto row = sql::prepare_statement(
        *database_,
        "SELECT key, kind, version, label, parameters, documents, inputs, host, worker, attempts,"
        " seconds, finished, value, checksum FROM jobs WHERE id = ?",
        job_id);
    if (!row.executeStep()) throw InputError(path_.string(), fmt::format("has no job {}", job_id));
    const auto read_ids = [&](int column_index) {
      return sql::fetch_integers(
          sql::prepare_statement(*database_, "SELECT value FROM json_each(?)", row.getColumn(column_index).getText()));
    };
    JobRecord job{.key = sql::to_hash(row.getColumn(0)),
                  .kind = row.getColumn(1).getString(),
                  .version = row.getColumn(2).getInt(),
                  .label = row.getColumn(3).getString(),
                  .parameters = row.getColumn(4).getString(),
                  .inputs = read_ids(6),
                  .host = row.getColumn(7).getString(),
                  .worker_number = row.getColumn(8).getInt(),
                  .attempt_count = row.getColumn(9).getInt(),
                  .duration_s = row.getColumn(10).getDouble(),
                  .finished_at = row.getColumn(11).getInt64(),
                  .result = {.value = row.getColumn(12).getString(), .checksum = sql::to_hash(row.getColumn(13))}};
    for (const auto document_id : read_ids(5)) job.documents.push_back(read_document(job_id, document_id));
    return job;
  });
}

std::vector<Table> StoreReader::read_job_tables(std::int64_t job_id) const {
  return sql::run_read_transaction(path_, *database_, [&] {
    std::vector<Table> tables;
    auto layouts = sql::prepare_statement(
        *database_, "SELECT name, columns FROM job_layouts JOIN layouts ON id = layout WHERE job = ? ORDER BY name",
        job_id);
    while (layouts.executeStep()) {
      const auto name = layouts.getColumn(0).getString();
      const auto select_sql = build_job_rows_sql(name, sql::from_json_list(layouts.getColumn(1).getString()));
      tables.emplace_back(sql::fetch_table(sql::prepare_statement(*database_, select_sql, job_id))).name = name;
    }
    return tables;
  });
}

std::vector<std::string> StoreReader::list_blob_names(std::int64_t job_id) const {
  return sql::run_read_transaction(path_, *database_, [&] {
    return sql::fetch_strings(
        sql::prepare_statement(*database_, "SELECT DISTINCT name FROM blobs WHERE job = ? ORDER BY name", job_id));
  });
}

std::int64_t StoreReader::find_job_with_blob(const std::string& name) const {
  const auto job_id = sql::run_read_transaction(path_, *database_, [&] {
    return sql::fetch_integer(sql::prepare_statement(*database_, "SELECT max(job) FROM blobs WHERE name = ?", name));
  });
  if (job_id != 0) return job_id;
  throw InputError(
      path_.string(),
      fmt::format(
          "has no model \"{}\"; the stored models are listed in the columns model_weights.model and folds.models",
          name));
}

std::string StoreReader::read_blob(std::int64_t job_id, const std::string& name) const {
  const auto make_blob_error = [&](std::string_view reason) {
    return InputError(path_.string(), fmt::format("the blob \"{}\" of job {} is {}", name, job_id, reason));
  };
  std::string packed_bytes;
  sql::run_read_transaction(path_, *database_, [&] {
    auto part_rows = sql::prepare_statement(
        *database_, "SELECT hash, bytes FROM blobs WHERE job = ? AND name = ? ORDER BY part", job_id, name);
    while (part_rows.executeStep()) {
      const auto bytes = part_rows.getColumn(1).getString();
      if (Hasher().add(bytes).finish() != sql::to_hash(part_rows.getColumn(0))) throw make_blob_error("corrupt");
      packed_bytes += bytes;
    }
  });
  if (packed_bytes.empty()) throw make_blob_error("missing");
  try {
    return unpack_blob(packed_bytes);
  } catch (const std::runtime_error&) {
    throw make_blob_error("corrupt");
  }
}

}  // namespace spikestudy
