#include "store_fixture.hpp"

namespace spikestudy::test {

TEST_F(StoreTest, PreservesCellTypesAndSpecialColumnNames) {
  const Table table{"t", {"subject", "group", "a \"b\"; --", "Study", "x"}, {{"007", 7, 7.0, "1e3", Cell{}}}};
  store_table(table);
  const auto analysis_table = StoreReader(store_path).read_table("t", "", "a");
  EXPECT_EQ(analysis_table.columns, table.columns);
  EXPECT_EQ(analysis_table.rows, table.rows);
  const auto view = StoreReader(store_path).read_table("t");
  EXPECT_THAT(view.columns, ElementsAre("study", "analysis", "subject", "group", "a \"b\"; --", "Study_", "x"));
  EXPECT_EQ(view.rows, (Rows{{"s", "a", "007", 7, 7.0, "1e3", Cell{}}}));
}

TEST_F(StoreTest, OrdersRowsByPlanOrder) {
  const auto writer = open_writer();
  const auto second_job = writer->add_job(make_job_record("2", {{"t", {"x"}, {{9}, {3}}}}));
  const auto first_job = writer->add_job(make_job_record("1", {{"t", {"x"}, {{5}}}}));
  writer->complete_analysis(0, {first_job.id, second_job.id});
  writer->commit(make_progress(true, false));
  EXPECT_EQ(run_query("SELECT x FROM t"), (Rows{{5}, {9}, {3}}));
  EXPECT_EQ(StoreReader(store_path).read_table("t", "s", "a").rows, (Rows{{5}, {9}, {3}}));
}

TEST_F(StoreTest, TracksColumnsPerAnalysis) {
  const auto writer = open_writer();
  writer->complete_analysis(0, {writer->add_job(make_job_record("1", {{"t", {"group", "weight"}, {{"g", 1}}}})).id});
  writer->complete_analysis(
      1, {writer->add_job(make_job_record("2", {{"t", {"Group", "time", "weight"}, {{"h", "T1", 2}}}})).id});
  writer->commit(make_progress(true, true));
  const StoreReader reader(store_path);
  EXPECT_THAT(reader.read_table("t").columns, ElementsAre("study", "analysis", "group", "time", "weight"));
  EXPECT_EQ(reader.read_table("t").rows, (Rows{{"s", "a", "g", Cell{}, 1}, {"s", "b", "h", "T1", 2}}));
  EXPECT_THAT(reader.read_table("t", "", "a").columns, ElementsAre("group", "weight"));
  EXPECT_THAT(reader.read_table("t", "", "b").columns, ElementsAre("Group", "time", "weight"));
}

TEST_F(StoreTest, HidesRowsOfIncompleteAnalysis) {
  const auto writer = open_writer();
  writer->add_job(make_job_record("1", {{"t", {"x"}, {{1}}}}));
  writer->commit(make_progress(false, false));
  EXPECT_THAT(run_query("SELECT x FROM t"), IsEmpty());
  EXPECT_THAT([&] { StoreReader(store_path).read_table("t", "", "a"); }, throws_input_error("not complete"));
}

TEST_F(StoreTest, ShowsOnlyCurrentRevisionAndReusesEarlierRevision) {
  store_table({"t", {"old"}, {{1}}}, "s", "1");
  store_table({"t", {"new"}, {{2}}}, "s", "2");
  EXPECT_THAT(StoreReader(store_path).read_table("t").columns, ElementsAre("study", "analysis", "new"));
  EXPECT_EQ(run_query("SELECT * FROM t"), (Rows{{"s", "a", 2}}));
  store_table({"t", {"old"}, {{1}}}, "s", "1");
  EXPECT_EQ(run_query("SELECT * FROM t"), (Rows{{"s", "a", 1}}));
  EXPECT_EQ(run_query("SELECT (SELECT count(*) FROM revisions), (SELECT count(*) FROM jobs)"), (Rows{{2, 2}}));
}

TEST_F(StoreTest, ReplacesAnalysisWhenItsJobsChange) {
  store_table({"t", {"x"}, {{1}}});
  const auto writer = open_writer();
  writer->complete_analysis(0, {writer->add_job(make_job_record("a newer algorithm", {{"t", {"x"}, {{2}}}})).id});
  writer->commit(make_progress(true, false));
  EXPECT_EQ(run_query("SELECT x FROM t"), (Rows{{2}}));
}

TEST_F(StoreTest, SeparatesStudies) {
  store_table({"t", {"x"}, {{1}}}, "one");
  store_table({"t", {"x"}, {{2}}}, "two");
  const StoreReader reader(store_path);
  EXPECT_EQ(reader.read_table("t").rows, (Rows{{"one", "a", 1}, {"two", "a", 2}}));
  EXPECT_EQ(reader.read_table("t", "one", "a").rows, (Rows{{1}}));
  EXPECT_EQ(reader.read_status().study, "two");
  EXPECT_EQ(reader.read_status("one").study, "one");
  EXPECT_THAT([&] { reader.read_table("t", "", "a"); }, throws_input_error("--study"));
  EXPECT_THAT([&] { reader.read_status("twp"); }, throws_input_error("did you mean \"two\""));
}

TEST(Packing, RejectsInvalidTablesAndDuplicateBlobs) {
  EXPECT_THAT([] { make_job_record("", {{"t", {"Band", "band"}, {}}}); },
              throws_input_error("\"band\" is already in use"));
  EXPECT_THAT([] { make_job_record("", {{"jobs", {"x"}, {}}}); }, throws_input_error("reserved"));
  EXPECT_THAT([] { make_job_record("", {{"t; DROP", {"x"}, {}}}); }, throws_input_error("reserved"));
  EXPECT_THAT([] { make_job_record("", {{"t", {"x"}, {{1, 2}}}}); }, throws_input_error("one cell per column"));
  EXPECT_THAT([] { make_job_record("", {}, {{"m", ""}, {"m", ""}}); }, throws_input_error("twice"));
}

TEST(Packing, DetectsCorruptBlob) {
  const std::string bytes = "the weights of a model, of which no byte may change";
  const auto packed_bytes = make_job_record("", {}, {{"m", bytes}}).result.blobs[0].bytes;
  EXPECT_EQ(unpack_blob(packed_bytes), bytes);
  EXPECT_THROW(unpack_blob(packed_bytes.substr(0, packed_bytes.size() - 1)), std::runtime_error);
  EXPECT_THROW(unpack_blob(""), std::runtime_error);
  auto corrupt_bytes = packed_bytes;
  corrupt_bytes[corrupt_bytes.size() / 2] ^= 1;
  EXPECT_THROW(unpack_blob(corrupt_bytes), std::runtime_error);
}

}  // namespace spikestudy::test
