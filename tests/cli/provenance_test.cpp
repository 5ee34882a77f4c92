#include "small_study_fixture.hpp"

namespace spikestudy::test {

TEST_F(SmallStudyTest, TracesRowToJobsFilesAndRun) {
  const auto output = run_command("provenance", {"--table", "model_weights", "--where", "subject=sub-02"}).stdout_text;
  EXPECT_THAT(output, ::testing::StartsWith("Table model_weights, 2 rows: from job " +
                                            query_cell("SELECT id FROM jobs WHERE kind = 'weight_tables'") + "\n"));
  const auto recording_path = directory / "data/sub-02_T1.edf";
  for (const auto& expected_text :
       StringList{"subject_models", R"("threshold":0.8)", "data/manifest.csv", "--workers 1",
                  to_hex(hash_file(recording_path)) + "  " + recording_path.string(), "Open MPI",
                  std::string("SQLite (") + SQLite::getLibVersion() + ")"}) {
    EXPECT_THAT(output, HasSubstr(expected_text));
  }
  EXPECT_THAT(output, Not(HasSubstr("final_fold")));
  expect_exit(run_command("provenance", {"--table", "scores"}), 0, "chose its settings from 6 jobs");

  const auto sample_counts_job_id =
      query_cell("SELECT id FROM jobs WHERE kind = 'census' AND label = 'subject sub-03'");
  EXPECT_THAT(run_command("provenance", {"--job", sample_counts_job_id}).stdout_text,
              AllOf(HasSubstr("sub-03_T2.edf"), Not(HasSubstr("sub-02_T2.edf"))));
  expect_exit(run_command("provenance", {"--job", "9999"}), 2, "has no job 9999");
  expect_exit(run_command("provenance", {"--table", "anva"}), 2, "did you mean \"anova\"");
  expect_exit(run_command("provenance", {"--table", "anova", "--job", "1"}), 2, "only one");
}

TEST_F(SmallStudyTest, AttributesEachJobToItsRun) {
  run_study({"--set", "cube.leak=0.01"});
  const auto lineage = run_json_command(
      "provenance", {"--model", query_cell("SELECT model FROM model_weights WHERE subject = 'sub-01'")});
  std::map<std::string, std::string> run_by_kind;
  for (const auto& start : lineage["wasStartedBy"]) {
    const auto& job = lineage["activity"].at(start["prov:activity"].get<std::string>());
    run_by_kind[job["spikestudy:kind"]] = start["prov:starter"];
  }
  EXPECT_EQ(run_by_kind["levels"], "spikestudy:run-1");
  EXPECT_EQ(run_by_kind["subject_models"], "spikestudy:run-2");
  EXPECT_THAT(lineage["activity"]["spikestudy:run-2"]["spikestudy:command_line"].get<std::string>(),
              HasSubstr("cube.leak=0.01"));
}

}  // namespace spikestudy::test
