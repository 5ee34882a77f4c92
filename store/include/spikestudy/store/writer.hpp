#pragma once

#include <functional>
#include <memory>
#include <span>
#include <stdexcept>

#include "spikestudy/store/records.hpp"

namespace spikestudy {

/// The store cannot be written at present, for example because the disk is full. Its committed content is intact.
class StoreError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The command and the build that started a run, recorded for provenance.
struct RunMetadata {
  std::string command_line;
  std::string version;
  std::string source_commit;  ///< Empty if the program was not built from a Git repository.
  std::string compiler;
  OrderedMap<std::string> libraries;  ///< Maps each library name to its version.
};

/// The write access of one run to a store. Changes are buffered until commit(). The writer is unusable after a
/// StoreError.
class StoreWriter {
 public:
  /// Creates the store if it does not exist, acquires its lease and replays the pending-job log of an earlier run.
  /// While a reader's lock blocks this, it calls `on_blocked` repeatedly; the callback may throw to cancel.
  /// Throws InputError, without modifying the file, if it is not a store, has a newer format, is read-only or is being
  /// written by another run.
  StoreWriter(const std::filesystem::path& store_path, Revision revision, RunMetadata metadata, double lease_timeout_s,
              const std::function<void()>& on_blocked);
  ~StoreWriter();

  /// Returns the index of the jobs that were stored before this run.
  const JobIndex& get_job_index() const;

  /// Buffers `job`, whose result must be packed, and returns the id and digest that it has in the store.
  StoredJob add_job(JobRecord job);
  void add_failure(Failure failure);
  /// Records `job_ids`, in plan order, as the jobs of the completed analysis at `analysis_index`.
  void complete_analysis(std::size_t analysis_index, std::vector<std::int64_t> job_ids);

  /// Returns the JSON value of each job, whether or not it has been committed.
  std::vector<std::string> read_values(std::span<const std::int64_t> job_ids);

  /// Writes all buffered changes in one transaction. The first commit also makes the revision the study's current one.
  /// If a reader's lock blocks the commit, it appends the buffered jobs to the pending-job log and returns false. A
  /// non-empty `outcome` marks the end of the run.
  bool commit(const Progress& progress, const std::string& outcome = "");

  /// Returns the approximate size of the results that are buffered only in memory.
  std::size_t get_unsaved_bytes() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace spikestudy
