#pragma once

#include <map>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/store/reader.hpp"

namespace spikestudy {

/// The provenance of some jobs' results.
struct Lineage {
  struct Run {
    std::string study;
    std::string revision;                ///< The revision's key, in hexadecimal.
    std::string resolved;                ///< The revision's resolved settings, as JSON.
    OrderedMap<std::string> properties;  ///< The command line, the build, the hosts and the outcome.
    std::string started;
    std::string updated;
  };
  /// A sweep that selected the parameters of a traced job. It is listed separately, because its fold jobs are not
  /// inputs of that job.
  struct Sweep {
    std::string study;
    std::string analysis;
    std::int64_t fold_count = 0;
  };

  std::string description;  ///< What is traced, such as "Model 5f0c".
  std::vector<std::int64_t> root_job_ids;
  std::map<std::int64_t, JobRecord> jobs;  ///< The root jobs and their transitive inputs.
  std::map<std::int64_t, std::int64_t> run_ids_by_job;
  std::map<std::int64_t, Run> runs;
  std::vector<Sweep> sweeps;
  std::map<std::string, std::string> paths;             ///< The latest path of each file, by SHA-256.
  std::map<Hash, std::vector<std::string>> recordings;  ///< By document key: the SHA-256 of its files.
  /// By run id: the SHA-256 of the files that only the planner reads, such as manifests.
  std::map<std::int64_t, std::vector<std::string>> planning_files;
};

/// Returns the lineage of `root_job_ids`. If that is empty, the result has all runs and their files, and no job. Throws
/// InputError for an unknown job.
Lineage trace_lineage(const StoreReader& reader, std::string description, std::vector<std::int64_t> root_job_ids);

/// Returns `lineage` as a W3C PROV-JSON document.
std::string format_prov_json(const Lineage& lineage);

/// Returns, for example, "2026-05-17T09:30:00Z".
std::string format_utc_time(std::int64_t unix_time);

}  // namespace spikestudy
