#include <fmt/format.h>

#include "small_study_fixture.hpp"

namespace spikestudy::test {

TEST_F(SmallStudyTest, VerifiesCopyWithMovedDataAndReportsModifiedRecording) {
  const TemporaryDirectory other_directory;
  std::filesystem::rename(directory / "data", other_directory / "moved");
  std::filesystem::rename(other_directory / "moved/sub-01_T1.edf", other_directory / "renamed.edf");
  std::filesystem::create_directory_symlink(other_directory.get_path(), other_directory / "moved/symlink_cycle");
  std::filesystem::copy(std::exchange(store_path, other_directory / "copy.sqlite"), other_directory / "copy.sqlite");
  const auto original_bytes = read_file(store_path);
  const auto job_count = query_cell("SELECT count(*) FROM jobs");
  expect_exit(run_command("verify"), 1, "data/sub-02_T1.edf: is missing");
  expect_exit(run_command("verify", {"--data", other_directory.get_path()}), 0,
              fmt::format("{0} of {0} jobs", job_count));
  expect_exit(run_command("verify", {"--data", other_directory / "none"}), 2, "is not a directory");

  // Restores the file at its original path, which must not mask a change in the copy.
  std::filesystem::copy(other_directory / "moved", directory / "data");
  auto recording = read_file(other_directory / "moved/sub-02_T1.edf");
  recording[recording.size() / 2] ^= 1;
  const auto modified_path = other_directory.create_file("moved/sub-02_T1.edf", recording);
  const auto result = run_command("verify", {"--data", other_directory.get_path()});
  expect_exit(result, 1, modified_path.string() + ": has changed");
  EXPECT_THAT(result.stdout_text,
              AllOf(HasSubstr("were not recomputed, because their input files are missing or modified"),
                    Not(HasSubstr("\njob "))));
  EXPECT_EQ(read_file(store_path), original_bytes);
}

TEST_F(SmallStudyTest, VerifyReportsCorruptBlob) {
  const auto blob_description =
      query_cell(R"(SELECT 'blob "' || name || '" of job ' || job FROM blobs WHERE rowid = 1)");
  const auto blob = SQLite::Database(store_path).execAndGet("SELECT bytes FROM blobs WHERE rowid = 1").getString();
  // Zstandard ignores bit 4 of byte 4.
  for (const std::size_t offset : {0, 4, 60}) {
    std::vector<std::uint8_t> corrupt_bytes(blob.begin(), blob.end());
    corrupt_bytes.at(offset) ^= 16;
    execute_sql("UPDATE blobs SET bytes = x'" + to_hex(corrupt_bytes) + "' WHERE rowid = 1");
    expect_exit(run_command("verify", {"--share", "0"}), 1, blob_description + " is corrupt");
  }
}

TEST_F(SmallStudyTest, VerifyReportsModifiedStoreContent) {
  const auto original_bytes = read_file(store_path);
  const auto verify_after_sql = [&](const std::string& sql, const std::string& kind) {
    write_file(store_path, original_bytes);
    execute_sql(sql);
    return run_command("verify", {"--job", query_cell("SELECT id FROM jobs WHERE kind = '" + kind + "'")});
  };
  expect_exit(verify_after_sql("UPDATE rows_anova SET F = F * (1 + 1e-12)", "weight_tables"), 0, "Passed");
  for (const auto& [sql, kind, expected_output] : std::vector<std::array<std::string, 3>>{
           {"UPDATE rows_anova SET F = F * (1 + 1e-7) WHERE \"#row\" = 2", "weight_tables", "anova.F in its row 3"},
           {"UPDATE rows_predictions SET predicted = 'T3'", "score_tables", "is T3 in the store"},
           {"DELETE FROM rows_scores WHERE method = 'baseline'", "score_tables", "number of its rows in scores"},
           {"UPDATE jobs SET value = json_set(value, '$.fault', 'x')", "fold", "its value at /fault"},
           {"UPDATE jobs SET checksum = key", "fold", "its checksum differs"},
           {"UPDATE jobs SET parameters = parameters || ' '", "fold", "do not match its key"},
           {"UPDATE documents SET text = text || ' '", "fold", "documents does not match"},
           {"DELETE FROM blobs", "subject_models", "is missing"}}) {
    expect_exit(verify_after_sql(sql, kind), 1, expected_output);
  }
}

TEST_F(SmallStudyTest, VerifiesRandomFractionOfJobs) {
  const auto job_count = std::stoi(query_cell("SELECT count(*) FROM jobs"));
  expect_exit(run_command("verify", {"--share", "0.5", "--seed", "3"}), 0,
              fmt::format("{} of {}", (job_count + 1) / 2, job_count));
}

TEST_F(StoreTest, VerifyReportsOlderJobVersionAsIntactButNotReproduced) {
  const auto writer = open_writer();
  auto job = make_job_record("1");
  job.kind = "census";
  job.key = Hasher().add(job.kind).add(job.version).add("").add(0).finish();
  writer->complete_analysis(0, {writer->add_job(job).id});
  writer->commit(make_progress(true, false));
  const auto result = run_program({"verify", store_path});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.stdout_text, HasSubstr("Intact, but not reproduced"));
}

TEST_F(StoreTest, VerifyFailsForUnknownJobKind) {
  const auto writer = open_writer();
  auto job = make_job_record("1");
  job.key = Hasher().add(job.kind).add(job.version).add("").add(0).finish();
  writer->complete_analysis(0, {writer->add_job(job).id});
  writer->commit(make_progress(true, false));
  const auto result = run_program({"verify", store_path});
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.stdout_text, HasSubstr("1 jobs of kind test, version 1 were not recomputed"));
}

}  // namespace spikestudy::test
