#pragma once

#include <functional>
#include <map>

#include "spikestudy/store/reader.hpp"

namespace spikestudy {

struct VerificationRequest {
  std::string study;                          ///< Empty for all studies.
  std::vector<std::int64_t> job_ids;          ///< Jobs of any revision. Empty for those of the current revisions.
  double job_fraction = 1;                    ///< The fraction of those jobs to recompute, drawn at random.
  unsigned seed = 0;                          ///< The seed of the random draw.
  std::vector<std::string> data_directories;  ///< Searched for input files that have moved.
  std::string job_program;                    ///< The path of `spikestudy-job`.
  int worker_count = 1;
  /// Called with each failure as soon as it is found, and after each recomputed job.
  std::function<void(const std::string&)> on_failure = [](const std::string&) {};
  std::function<void(const Progress&)> on_progress = [](const Progress&) {};
};

struct VerificationReport {
  static constexpr std::size_t max_listed_failures = 100;

  std::vector<std::string> failures;  ///< The first `max_listed_failures`. Each names its file or job.
  std::size_t failure_count = 0;
  std::size_t file_count = 0;
  std::size_t blob_count = 0;
  std::size_t job_count = 0;                ///< In the request, before the random draw.
  std::size_t reproduced_job_count = 0;     ///< Recomputed, and equal to the stored result.
  std::size_t missing_input_job_count = 0;  ///< Not recomputed, because an input file is missing or changed.
  /// The jobs that were not recomputed because this program lacks their algorithm, by kind and version.
  std::map<std::pair<std::string, int>, std::size_t> unsupported_job_counts;
  bool has_unknown_jobs = false;  ///< Whether one of those has a kind or version that no earlier program had.

  /// Jobs of an earlier version cannot be reproduced, but are not a failure.
  bool is_intact() const { return failure_count == 0 && !has_unknown_jobs; }
};

/// Checks the input files, the database and its blobs, recomputes the requested jobs, and compares their results with
/// the stored ones. Writes nothing. Throws InputError if the request selects no job.
VerificationReport verify_store(const StoreReader& reader, const VerificationRequest& request);

}  // namespace spikestudy
