#pragma once

// The records that are written to and read from a store.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "spikestudy/store/inputs.hpp"
#include "spikestudy/store/result.hpp"

namespace spikestudy {

/// One version of a study. `key` covers its settings, its input files and its initial jobs.
struct Revision {
  struct Analysis {
    std::string name;
    std::string type;
  };

  std::string study;
  Hash key{};
  std::string resolved_json;
  std::vector<InputFile> files;
  std::vector<Analysis> analyses;
};

/// The record of a successfully completed job.
struct JobRecord {
  Hash key{};
  std::string kind;
  int version = 1;
  std::string label;
  std::string parameters;
  std::vector<SharedDocument> documents;
  std::vector<std::int64_t> inputs;  ///< The store ids of the input jobs.
  std::string host;
  int worker_number = 0;  ///< The 1-based number of the worker within the run.
  int attempt_count = 1;
  double duration_s = 0;
  std::int64_t finished_at = 0;  ///< Unix time.
  /// Must be packed before it is written. It is read back without its blobs and tables.
  Result result;
};

struct StoredJob {
  std::int64_t id = 0;
  /// A hash of the job's key and checksum. A study's digest is the sum over its jobs.
  std::uint64_t digest = 0;
};

/// An in-memory index of a store's jobs by key, using 48 bytes per job. An SQL index would be rewritten by every
/// commit.
class JobIndex {
 public:
  struct Entry {
    Hash key;
    StoredJob job;
  };

  JobIndex() = default;
  explicit JobIndex(std::vector<Entry> entries);
  std::optional<StoredJob> find(const Hash& key) const;

 private:
  std::vector<Entry> entries_;               ///< Sorted by key.
  std::vector<std::size_t> bucket_offsets_;  ///< The offset in `entries_` of each two-byte key prefix.
};

/// A job that failed permanently.
struct Failure {
  Hash key{};
  std::string kind;
  std::string label;
  std::string message;
  std::string host;
  int attempt_count = 0;
};

struct JobCounts {
  std::int64_t total = 0;  ///< Includes the estimated number of jobs that are not planned yet.
  std::int64_t done = 0;
  std::int64_t failed = 0;
  std::int64_t skipped = 0;  ///< Jobs that depend on a failed job.

  bool operator==(const JobCounts&) const = default;
};

/// The job counts of a study, and the statistics of its latest run.
struct Progress {
  struct Analysis {
    std::string name;
    std::string type;
    JobCounts job_counts;
    bool is_complete = false;
    std::string status_message;
  };

  JobCounts job_counts;  ///< A job shared by several analyses is counted once.
  std::uint64_t digest = 0;
  std::vector<Analysis> analyses;

  // The remaining members describe the latest run.
  std::int64_t computed_count = 0;
  std::int64_t worker_count = 0;
  OrderedMap<std::string> hosts;  ///< Maps each host name to its CPU model.
  double busy_fraction = 0;       ///< The fraction of worker time spent on jobs.
  double jobs_per_s = 0;
  std::optional<double> remaining_s;
};

}  // namespace spikestudy
