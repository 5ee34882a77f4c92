#include "study_fixture.hpp"

#include <algorithm>

#include "spikestudy/studies/study.hpp"
#include "spikestudy/workers/runner.hpp"

namespace spikestudy::test {
namespace {

Json to_json_object(const Table& table, const Row& row) {
  auto object = Json::object();
  for (std::size_t i = 0; i < row.size(); ++i) object[table.columns[i]] = cell_to_json(row[i]);
  return Json::parse(object.dump());  // The round trip converts NaN to null.
}

}  // namespace

CohortOptions make_minimal_cohort_options() { return {.subject_counts = {2}, .rate_hz = 64, .duration_s = 4}; }

StudyFixture::StudyFixture(const CohortOptions& cohort) { write_cohort(directory_.get_path(), cohort); }

Workload StudyFixture::load_workload(const std::string& analysis) const {
  const auto file = directory_.create_file(
      "study.json", R"({"data": {"manifest": "manifest.csv"}, "cube": {"box": [6, 6, 5], "fan_out": 6},
    "validation": {"permutations": 19}, "analyses": {"test": )" +
                        analysis + "}}");
  return load_study(file, {});
}

void StudyFixture::run_analysis(const std::string& analysis) {
  const auto workload = load_workload(analysis);
  job_keys_.clear();
  computed_job_counts_.clear();
  execute_plan(workload.analyses.front().plan, make_runner(workload.files));
}

std::string StudyFixture::get_planning_error(const std::string& analysis) const {
  try {
    load_workload(analysis);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error was thrown";
}

void StudyFixture::execute_plan(const Plan& plan, const Runner& runner) {
  for (const auto& job : plan.jobs) {
    if (std::ranges::find(job_keys_, job.key) == job_keys_.end()) job_keys_.push_back(job.key);
    if (results_.contains(job.key)) continue;
    Task task{job.kind, job.parameters, {}, get_values(job.inputs)};
    for (const auto& document : job.documents) task.documents.push_back(*document);
    results_.emplace(job.key, runner(task));
    ++computed_job_counts_[job.kind];
  }
  for (const auto& continuation : plan.continuations)
    execute_plan(continuation.expand(get_values(continuation.dependencies)), runner);
}

std::vector<std::string> StudyFixture::get_values(std::span<const Hash> keys) const {
  std::vector<std::string> values;
  for (const auto& key : keys) values.push_back(results_.at(key).value);
  return values;
}

std::vector<Json> StudyFixture::get_rows(const std::string& table_name, const Json& filter) const {
  std::vector<Json> rows;
  for (const auto& key : job_keys_) {
    for (const auto& table : results_.at(key).tables) {
      if (table.name != table_name) continue;
      for (const auto& cells : table.rows) rows.push_back(to_json_object(table, cells));
    }
  }
  for (const auto& condition : filter.items()) {
    std::erase_if(rows, [&](const Json& object) { return object.at(condition.key()) != condition.value(); });
  }
  return rows;
}

Json StudyFixture::get_row(const std::string& table_name, const Json& filter) const {
  const auto rows = get_rows(table_name, filter);
  if (rows.size() == 1) return rows.front();
  throw std::runtime_error(table_name + " has " + std::to_string(rows.size()) + " rows with " + filter.dump());
}

std::string StudyFixture::get_notes() const {
  std::string text;
  for (const auto& note : get_rows("notes")) text += note["note"].get<std::string>() + "\n";
  return text;
}

}  // namespace spikestudy::test
