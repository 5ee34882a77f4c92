#pragma once

#include <functional>

#include "sqlite/database.hpp"

namespace spikestudy {

/// A job record with the job id and run id that it will have in the store.
struct PendingJob {
  std::int64_t id = 0;
  std::int64_t run_id = 0;
  JobRecord record;
};

/// Saves finished jobs while a reader's lock blocks commits to the store. The log is an SQLite database, so it survives
/// a killed run.
class PendingJobLog {
 public:
  /// Opens the log of an earlier run, if there is one.
  explicit PendingJobLog(const std::filesystem::path& store_path);

  void append(std::span<const PendingJob> jobs);
  /// Calls `visit` for each job whose id follows `last_id` consecutively, in order.
  void replay(std::int64_t last_id, const std::function<void(const PendingJob&)>& visit) const;
  std::string read_value(std::int64_t job_id) const;
  void remove();

 private:
  void open();

  std::filesystem::path path_;
  std::optional<SQLite::Database> database_;
};

}  // namespace spikestudy
