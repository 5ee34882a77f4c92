#include "small_study_fixture.hpp"

namespace spikestudy::test {

class ExportTest : public StoreTest {
 protected:
  ProcessResult run_export(StringList arguments) const {
    arguments.insert(arguments.begin(), {"export", store_path});
    return run_program(arguments);
  }
};

TEST_F(ExportTest, WritesWideTablesAndEscapesFormulas) {
  store_table({"t",
               {"subject", "group", "time", "band", "=x", "y"},
               {{"007", "=A1", "T1", "alpha", 0.5, 1},
                {"007", "=A1", "T2", "alpha", 1.5, 2},
                {"007", "=A1", "T2", "beta", 9.0, 9},
                {"8", "b", "T2", "alpha", 2.5, 3}}});
  EXPECT_EQ(run_export({"t", "--analysis", "a", "--where", "band=alpha", "--wide", "time"}).stdout_text,
            "subject,group,band,'=x_T1,'=x_T2,y_T1,y_T2\n007,'=A1,alpha,0.5,1.5,1,2\n8,b,alpha,,2.5,,3\n");
  EXPECT_EQ(run_export({"t", "--analysis", "a", "--wide", "band,time", "--values", "y"}).stdout_text,
            "subject,group,y_alpha_T1,y_alpha_T2,y_beta_T2\n007,'=A1,1,2,9\n8,b,,3,\n");
  EXPECT_THAT(run_export({"t", "--wide", "time"}).stderr_text,
              HasSubstr("\"007\" has two rows for \"T2\", which differ in band"));
  EXPECT_THAT(run_export({"t", "--wide", "tim"}).stderr_text, HasSubstr("did you mean \"time\""));
  for (const char* option : {"--values", "--by", "--model", "--output"}) {
    EXPECT_EQ(run_export({"t", option, "y"}).exit_code, 2) << option;
  }
}

TEST_F(ExportTest, WritesOneNetworkAsGraphml) {
  store_table({"interactions",
               {"group", "channel_a", "channel_b", "spikes", "mean"},
               {{"<a>", "F&z", "\"Cz", 3, 0.5}, {"b", "Fz", "Cz", 4, 1.5}}});
  EXPECT_THAT(run_export({"interactions", "--format", "graphml"}).stderr_text, HasSubstr("--where, by group (<a>, b)"));
  EXPECT_THAT(
      run_export({"interactions", "--analysis", "a", "--where", "group=<a>", "--format", "graphml"}).stdout_text,
      AllOf(HasSubstr(R"(<data key="d0">&#60;a&#62;</data>)"),
            HasSubstr(R"(<key id="d3" for="edge" attr.name="spikes" attr.type="long"/>)"),
            HasSubstr(R"(<edge source="F&#38;z" target="&#34;Cz"><data key="d3">3</data><data key="d4">0.5<)")));
}

TEST_F(ExportTest, SnapshotsLiveStoreWithoutOverwriting) {
  const auto writer = open_writer();
  writer->add_job(make_job_record("1"));
  writer->commit(make_progress(false, false));
  writer->add_job(make_job_record("2"));
  const std::string snapshot_path = directory / "copy.sqlite";
  EXPECT_EQ(run_export({"snapshot", "--output", snapshot_path}).exit_code, 0);
  EXPECT_TRUE(writer->commit(make_progress(false, false)));
  EXPECT_THAT(run_export({"snapshot", "--output", snapshot_path}).stderr_text, HasSubstr("already exists"));
  EXPECT_EQ(StoreReader(snapshot_path).execute_query("SELECT value FROM jobs").rows, Rows{{"1"}});
  EXPECT_FALSE(StoreReader(snapshot_path).read_status().lease_owner);
  EXPECT_THAT(run_export({"snapshot", "--output", directory / "no/copy"}).stderr_text, HasSubstr("cannot be written"));
}

TEST_F(ExportTest, RejectsSnapshotWithExtensionOfOtherFormat) {
  store_table({"t", {"x"}, {{1}}});
  for (const char* name : {"copy.csv", "copy.XLSX", "copy.sqlite.gz"}) {
    const auto result = run_export({"snapshot", "--output", directory / name});
    EXPECT_EQ(result.exit_code, 2);
    EXPECT_THAT(result.stderr_text, HasSubstr("a snapshot is an SQLite database"));
    EXPECT_FALSE(std::filesystem::exists(directory / name));
  }
  EXPECT_EQ(run_export({"snapshot", "--output", directory / "study.sqlite.bak"}).exit_code, 0);
}

TEST_F(ExportTest, SelectsLevelsContainingCommas) {
  store_table({"t",
               {"group", "time", "y"},
               {{"mild, treated", "T1", 1}, {"mild", "T2", 2}, {"treated", "T3", 3}, {"a=1, time=T1", "T1", 4}}});
  const auto select_rows = [&](StringList arguments) {
    arguments.insert(arguments.begin(), {"t", "--format", "json"});
    std::vector<int> values;
    for (const auto& row : nlohmann::json::parse(run_export(arguments).stdout_text)) values.push_back(row["y"]);
    return values;
  };
  EXPECT_THAT(select_rows({"--where", "group=mild, treated"}), ElementsAre(1));
  EXPECT_THAT(select_rows({"--where", "group=mild,treated"}), ElementsAre(2, 3));
  EXPECT_THAT(select_rows({"--where", "group=mild", "--where", "group=treated"}), ElementsAre(2, 3));
  EXPECT_THAT(select_rows({"--where", "group=treated,mild, treated"}), ElementsAre(1, 3));
  EXPECT_THAT(select_rows({"--where", "group=a=1, time=T1"}), ElementsAre(4));
  EXPECT_THAT(select_rows({"--where", "time=T1,T2"}), ElementsAre(1, 2, 4));
  EXPECT_THAT(select_rows({"--where", "time=T1,T2,group=mild"}), ElementsAre(2));
  EXPECT_THAT(run_export({"t", "--where", "time=T1,T4"}).stderr_text, HasSubstr("has no level \"T4\""));
  EXPECT_THAT(run_export({"t", "--where", "T1"}).stderr_text, HasSubstr("must be column=level"));
}

TEST_F(ExportTest, PrefersExactColumnNameMatch) {
  store_table({"t", {"log power", "log_power"}, {{"high", 1}, {"low", 2}}});
  EXPECT_EQ(run_export({"t", "--analysis", "a", "--where", "log_power=2"}).stdout_text, "log power,log_power\nlow,2\n");
}

TEST_F(ExportTest, MatchesNumbersByValueAndTextExactly) {
  store_table({"t",
               {"subject", "event", "dose", "cube.leak"},
               {{"007", "a", "1.0", 1.0}, {"7", "A", "2", 0.001}, {"08", "NA", "0.50", 0.5}}});
  const auto select_rows = [&](const std::string& where) {
    const auto rows = nlohmann::json::parse(run_export({"t", "--where", where, "--format", "json"}).stdout_text);
    return rows.size() == 1 ? rows[0]["subject"].get<std::string>() : rows.dump();
  };
  for (const char* where : {"subject=007", "event=a", "dose=1", "cube.leak=1.0"}) EXPECT_EQ(select_rows(where), "007");
  for (const char* where : {"subject=7", "event=A", "dose=2.0", "cube.leak=1e-3"}) EXPECT_EQ(select_rows(where), "7");
  for (const char* where : {"event=NA", "dose=0.5"}) EXPECT_EQ(select_rows(where), "08");
  EXPECT_THAT(run_export({"t", "--where", "subject=8"}).stderr_text, HasSubstr("has no level \"8\""));
}

TEST_F(SmallStudyTest, ExportsModelWithSelectedChannels) {
  run_study({"--set", "analyses.time.selection.count=3"});
  const auto neurons =
      run_json_command("export", {"neurons", "--model", query_cell("SELECT models FROM folds WHERE fold = 1")});
  ASSERT_EQ(neurons.size(), 4 * 4 * 3 + 2 * 3);
  StringList channels;
  for (const auto& neuron : neurons) {
    if (neuron["type"] == "input_off") channels.push_back(neuron["channel"]);
  }
  StringList selected_channels;
  for (const auto& row : run_json_command("export", {"selected_channels", "--where", "fold=1"}))
    selected_channels.push_back(row["channel"]);
  EXPECT_EQ(channels, selected_channels);
}

TEST_F(SmallStudyTest, ReproducesStoredAnovaFromQuery) {
  const StringList design_arguments{"--value",   "adjusted_weight", "--within", "time,hemisphere,site",
                                    "--between", "group",           "--format", "json"};
  const auto run_anova = [&](StringList arguments) {
    arguments.insert(arguments.begin(), {"stats", "anova", store_path});
    arguments.insert(arguments.end(), design_arguments.begin(), design_arguments.end());
    return run_program(arguments);
  };
  const auto effects =
      nlohmann::json::parse(run_anova({"--query", "SELECT * FROM site_weights"}).stdout_text)["effects"];
  const auto stored_effects = run_json_command("export", {"anova", "--where", "measure=adjusted_weight"});
  ASSERT_EQ(effects.size(), 15);
  for (std::size_t i = 0; i < effects.size(); ++i) EXPECT_NEAR(effects[i]["F"], stored_effects[i]["F"], 1e-9);
  expect_exit(run_anova({}), 2, "is a store; choose its rows with --query");
  expect_exit(run_anova({"--query", "DELETE FROM jobs"}), 2, "read-only");
}

}  // namespace spikestudy::test
