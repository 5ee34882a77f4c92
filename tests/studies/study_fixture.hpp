#pragma once

#include <map>
#include <nlohmann/json.hpp>

#include "spikestudy/common/fields_json.hpp"
#include "spikestudy/scheduler/plan.hpp"
#include "spikestudy/synthetic/cohort.hpp"
#include "support/files.hpp"

namespace spikestudy::test {

/// Returns options for three groups of two subjects at two sessions, with 4 s of 19 channels at 64 Hz.
CohortOptions make_minimal_cohort_options();

/// Plans studies of a synthetic cohort and runs their jobs in this process. Like a store, it caches each result.
class StudyFixture {
 public:
  explicit StudyFixture(const CohortOptions& cohort = make_minimal_cohort_options());

  const TemporaryDirectory& get_directory() const { return directory_; }

  /// Runs `analysis`, a JSON object. The defaults are a cube of 180 neurons and 19 permutations.
  void run_analysis(const std::string& analysis);
  /// Returns the message of the InputError that load_study() throws for `analysis`.
  std::string get_planning_error(const std::string& analysis) const;

  /// Returns the last run's rows of `table_name` that match `filter`, as JSON objects.
  std::vector<Json> get_rows(const std::string& table_name, const Json& filter = Json::object()) const;
  /// Returns the only matching row. Throws std::runtime_error unless exactly one row matches.
  Json get_row(const std::string& table_name, const Json& filter) const;
  /// Returns all notes of the last run, one per line.
  std::string get_notes() const;
  /// Returns the number of jobs of each kind that the last run computed, excluding cached ones.
  const std::map<std::string, int>& get_computed_job_counts() const { return computed_job_counts_; }

 private:
  Workload load_workload(const std::string& analysis) const;
  void execute_plan(const Plan& plan, const Runner& runner);
  std::vector<std::string> get_values(std::span<const Hash> keys) const;

  TemporaryDirectory directory_;
  std::map<Hash, Result> results_;
  std::vector<Hash> job_keys_;
  std::map<std::string, int> computed_job_counts_;
};

}  // namespace spikestudy::test
