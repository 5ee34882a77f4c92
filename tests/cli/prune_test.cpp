#include "small_study_fixture.hpp"
#include "spikestudy/store/pruning.hpp"

namespace spikestudy::test {

TEST_F(SmallStudyTest, PrunesOnlyUnusedJobsAndOnlyWithApply) {
  const auto first_weights = run_json_command("export", {"site_weights"});
  run_study({"--set", "cube.leak=0.01"});
  run_study({"--set", "name=other", "--set", "cube.leak=0.02"});
  const auto export_tables = [&] {
    return nlohmann::json{run_json_command("export", {"site_weights"}), run_json_command("export", {"predictions"})};
  };
  const auto current_tables = export_tables();
  const auto original_bytes = read_file(store_path);
  expect_exit(run_command("prune"), 0, "would be removed");
  EXPECT_EQ(read_file(store_path), original_bytes);

  expect_exit(run_command("prune", {"--apply"}), 0, "were removed");
  EXPECT_LT(std::filesystem::file_size(store_path), original_bytes.size());
  EXPECT_EQ(export_tables(), current_tables);
  EXPECT_EQ(query_cell("SELECT count(*) FROM jobs"), query_cell("SELECT count(DISTINCT id) FROM current_jobs"));
  EXPECT_THAT(StoreReader(store_path).execute_query("PRAGMA foreign_key_check").rows, IsEmpty());
  expect_exit(run_command("verify"), 0, "Passed");
  expect_exit(run_command("provenance", {"--table", "anova"}), 0, "Run 1 of");
  expect_exit(run_study({"--set", "cube.leak=0.01"}), 0, "\n0 jobs computed");

  run_command("prune", {"--forget", "other", "--apply"});
  EXPECT_EQ(query_cell("SELECT group_concat(DISTINCT study) FROM revisions"), "small");
  EXPECT_THAT(run_study().stdout_text, Not(HasSubstr("\n0 jobs computed")));
  EXPECT_EQ(run_json_command("export", {"site_weights"}), first_weights);
}

TEST_F(StoreTest, RejectsPruneWhileJobsMayBeNeeded) {
  store_table({"t", {"x"}, {{1}}});
  const StringList no_studies;
  const StringList forgotten_studies{"s"};
  EXPECT_THAT([&] { prune_store(store_path, no_studies, 1); }, throws_input_error("\"s\" is not complete"));
  EXPECT_THAT([&] { summarize_unused_jobs(store_path, StringList{"z"}); }, throws_input_error("has no study \"z\""));
  {
    const auto writer = open_writer();
    EXPECT_THAT([&] { prune_store(store_path, forgotten_studies, 60); }, throws_input_error("is being written by"));
  }
  const auto pending_log_path = directory.create_file("study.sqlite-pending", "");
  EXPECT_THAT([&] { prune_store(store_path, forgotten_studies, 1); }, throws_input_error("uncommitted results"));
  EXPECT_EQ(run_query("SELECT x FROM t"), Rows{{1}});

  std::filesystem::remove(pending_log_path);
  EXPECT_EQ(prune_store(store_path, forgotten_studies, 1).rows.size(), 1);
  EXPECT_EQ(StoreReader(store_path).read_status().study, "");
  EXPECT_THAT(run_query("SELECT * FROM rows_t"), IsEmpty());
}

}  // namespace spikestudy::test
