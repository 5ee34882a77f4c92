// Tests factor levels that look like numbers, in `spikestudy query` and in other SQLite clients.

#include <regex>

#include "small_study_fixture.hpp"

namespace spikestudy::test {

class NumericLevelsTest : public StoreTest {
 protected:
  /// Expects `condition` to select the `expected` ids from `t`, both through StoreReader and through a plain SQLite
  /// connection.
  void expect_ids(const std::string& condition, const std::string& expected) const {
    const auto sql = "SELECT coalesce(group_concat(id, ' '), '') FROM t WHERE " + condition;
    EXPECT_EQ(run_query(sql), Rows{{expected}}) << condition;
    EXPECT_EQ(SQLite::Database(store_path).execAndGet(sql).getString(), expected) << condition;
  }
};

TEST_F(NumericLevelsTest, MatchesNumbersAndTextInAnyClient) {
  const Table table{"t",
                    {"id", "subject", "session", "at_level", "cube.threshold"},
                    {{1, "007", "1", Cell{}, 0.5}, {2, "7", "2", "0.5", 1.0}, {3, "8", "3", "1:left", 1.5}}};
  store_table(table);
  for (const char* condition : {"session = 1", "session = '1'", "subject = '007'", "id = '1'",
                                R"("cube.threshold" = 0.5)", R"("cube.threshold" = '0.5')"}) {
    expect_ids(condition, "1");
  }
  for (const char* condition : {"subject = 7", "subject = '7'", "at_level = 0.5", R"("cube.threshold" = 1)"}) {
    expect_ids(condition, "2");
  }
  expect_ids("session IN (1, 2)", "1 2");
  expect_ids("session != 1", "2 3");
  expect_ids("typeof(subject) = 'text' AND typeof(session) = 'text'", "1 2 3");
  EXPECT_EQ(run_query(R"(SELECT id, subject, session, at_level, "cube.threshold" FROM t)"), table.rows);
}

TEST_F(NumericLevelsTest, ComparesByValueInStoreReader) {
  store_table({"t", {"session", "dose", "block"}, {{"10", "1.0", "1.1"}, {"2", "0.50", "1.10"}, {"1", "2", "1.2"}}});
  EXPECT_EQ(run_query("SELECT session FROM t WHERE session <= 2 ORDER BY session"), (Rows{{"1"}, {"2"}}));
  EXPECT_EQ(run_query("SELECT max(session) FROM t"), Rows{{"10"}});
  EXPECT_EQ(run_query("SELECT dose FROM t WHERE dose IN (1, 0.5, 2.0)"), (Rows{{"1.0"}, {"0.50"}, {"2"}}));
  EXPECT_EQ(run_query("SELECT count(DISTINCT block) FROM t"), Rows{{3}});
}

TEST_F(NumericLevelsTest, IgnoresLeadingZerosInSessionButNotInSubject) {
  store_table({"t", {"subject", "session"}, {{"7", "01"}, {"8", "02"}}});
  EXPECT_EQ(run_query("SELECT session FROM t WHERE session = 1"), Rows{{"01"}});
  EXPECT_THAT(run_query("SELECT session FROM t WHERE subject = '007'"), IsEmpty());
  EXPECT_THAT([&] { run_query("SELECT session FROM t WHERE subject = 007"); },
              throws_input_error("write a level as text: '007'"));
  EXPECT_EQ(run_query("SELECT 0, 0.05, 1e-05, '01' AS \"02\" /* 03 */ -- 04"), (Rows{{0, 0.05, 1e-5, "01"}}));
}

TEST_F(NumericLevelsTest, MatchesInMixedTextAndRealColumn) {
  store_table({"t", {"id", "truth"}, {{1, "1"}, {2, "2"}}}, "a");
  store_table({"t", {"id", "truth"}, {{3, "control"}}}, "b");
  store_table({"t", {"id", "truth"}, {{4, 9.5}, {5, 10.0}}}, "c");
  expect_ids("truth = 1", "1");
  expect_ids("truth = '1'", "1");
  expect_ids("truth IN (1, 2)", "1 2");
  expect_ids("truth = 'control'", "3");
  expect_ids("study = 'c' AND truth > 9.7", "5");
  EXPECT_EQ(run_query("SELECT truth FROM t"), (Rows{{1}, {2}, {"control"}, {9.5}, {10.0}}));
  EXPECT_EQ(run_query("SELECT count(*) FROM t a JOIN t b USING (truth)"), Rows{{5}});

  store_table({"t", {"id", "truth"}, {{6, "001"}}}, "d");
  expect_ids("truth = '001'", "6");
}

TEST_F(NumericLevelsTest, PreservesSweptParameterWithMixedTypes) {
  const Table table{"t", {"id", "data.reject_uv"}, {{1, "null"}, {2, 100.0}}};
  store_table(table);
  expect_ids(R"("data.reject_uv" = 100)", "2");
  EXPECT_EQ(run_query(R"(SELECT id, "data.reject_uv" FROM t)"), table.rows);
}

TEST_F(SmallStudyTest, ViewsPreserveAllStoredValues) {
  const StoreReader reader(store_path);
  for (const std::string analysis : {"weights", "time"}) {
    for (const auto& name : reader.list_tables("", analysis)) {
      const auto stored_table = reader.read_table(name, "", analysis);
      std::string sql = "SELECT ";
      for (const auto& column : stored_table.columns) sql += '"' + column + "\",";
      sql.back() = ' ';
      sql += "FROM " + name + " WHERE analysis = ?";
      EXPECT_EQ(reader.execute_query(sql, {analysis}).rows, stored_table.rows) << name;
    }
  }
}

TEST_F(SmallStudyTest, SelectsSubsetWhoseLevelContainsComma) {
  const auto manifest_path = directory / "data/manifest.csv";
  write_file(manifest_path, std::regex_replace(read_file(manifest_path), std::regex(",T1"), R"(,"day 1, am")"));
  write_file(directory / "study.json", R"({"data": {"manifest": "data/manifest.csv", "window_s": 1},
      "cube": {"box": [4, 4, 3], "fan_out": 3, "radius_mm": 15, "threshold": 0.8},
      "analyses": {"a": {"type": "classification", "target": "group", "split_by": ["time"],
                         "validation": {"folds": 2, "permutations": 0}}}})");
  ASSERT_EQ(run_study().exit_code, 0);
  EXPECT_FALSE(run_json_command("predict", {manifest_path, "--study", "study", "--part", "time=day 1, am"}).empty());
  const auto rows = run_json_command("export", {"predictions", "--where", "time=day 1, am"});
  EXPECT_EQ(std::to_string(rows.size()), query_cell("SELECT count(*) FROM predictions WHERE time = 'T2'"));
}

TEST_F(SmallStudyTest, PlanRejectsFactorWithReservedColumnName) {
  const auto manifest_path = directory / "data/manifest.csv";
  const auto original_manifest = read_file(manifest_path);
  for (const std::string name : {"#job", "#ROW"}) {
    write_file(manifest_path, std::regex_replace(original_manifest, std::regex(",group,"), "," + name + ","));
    expect_exit(run_program({"plan", directory / "study.json", "--set", "analyses.weights.between=[\"" + name + "\"]"}),
                2, "the result tables have a column \"" + name + '"');
  }
  write_file(manifest_path, std::regex_replace(original_manifest, std::regex(",group,"), ",Cube.Threshold,"));
  expect_exit(run_program({"plan", directory / "study.json", "--set", R"(analyses.time.split_by=["Cube.Threshold"])"}),
              2, "the result tables have a column \"Cube.Threshold\"");
}

}  // namespace spikestudy::test
