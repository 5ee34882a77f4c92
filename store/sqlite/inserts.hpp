#pragma once

// The SQL statements of a commit. All run inside the writer's transaction.

#include "pending_job_log.hpp"
#include "result_tables.hpp"
#include "spikestudy/store/writer.hpp"

namespace spikestudy {

class JobInserter {
 public:
  explicit JobInserter(SQLite::Database& database);
  void insert(const PendingJob& job);

 private:
  std::int64_t find_or_insert_document(const Document& document);

  SQLite::Database& database_;
  SQLite::Statement insert_job_;
  SQLite::Statement insert_blob_;
  RowInserter row_inserter_;
  std::map<Hash, std::int64_t> document_ids_;
};

struct RunIds {
  std::int64_t run_id = 0;
  std::int64_t revision_id = 0;
  std::vector<std::int64_t> analysis_ids;
};

/// Finds or inserts `revision`, makes it the study's current revision and inserts a run.
RunIds insert_run(SQLite::Database& database, const Revision& revision, const RunMetadata& metadata);
void insert_failure(SQLite::Database& database, std::int64_t run_id, const Failure& failure);
/// Does nothing if the analysis already has exactly `job_ids`.
void insert_analysis_jobs(SQLite::Database& database, std::int64_t analysis_id, std::span<const std::int64_t> job_ids);
void update_progress(SQLite::Database& database, const RunIds& ids, const Progress& progress,
                     const std::string& outcome);

}  // namespace spikestudy
