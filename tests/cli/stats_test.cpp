#include "core/statistics/oracle.hpp"
#include "support/process.hpp"

namespace spikestudy::test {
namespace {

/// Runs `spikestudy stats COMMAND FILE` with options that are separated by spaces.
ProcessResult run_stats(const std::string& command, const std::filesystem::path& file, const std::string& options) {
  Names arguments{"stats", command, file.string()};
  std::istringstream words(options);
  for (std::string word; words >> word;) arguments.push_back(word);
  return run_program(arguments);
}

Json run_stats_as_json(const std::string& command, const std::filesystem::path& file, const std::string& options) {
  const auto process_result = run_stats(command, file, options + " --format json");
  EXPECT_EQ(process_result.exit_code, 0) << process_result.stderr_text;
  return Json::parse(process_result.stdout_text);
}

void expect_input_error(const ProcessResult& process_result, const Names& expected_substrings) {
  EXPECT_EQ(process_result.exit_code, 2);
  EXPECT_EQ(process_result.stdout_text, "");
  for (const auto& substring : expected_substrings)
    EXPECT_THAT(process_result.stderr_text, testing::HasSubstr(substring));
}

const char* const edge_case_options = "--subject subject --value value --within Time,Site --between Group";
const char* const resting_file = "anova/resting_3x2x2x5_unbalanced.csv";

TEST(StatsAnova, OutputMatchesOracle) {
  const auto output = run_stats_as_json("anova", get_oracle_path("edge/base.csv"), edge_case_options);
  const auto oracle = load_json(get_oracle_path("edge/base.json"));
  expect_effects(output["effects"], oracle["effects"]);
  EXPECT_EQ(output["n_subjects_used"], 11);
  EXPECT_EQ(output["notes"], Json::array());
  EXPECT_TRUE(output["effects"][0].at("gg_p").is_null());
}

TEST(StatsAnova, RejectsInvalidCovariatesAndNumericGroups) {
  const TemporaryDirectory directory;
  const auto file = directory.create_file("table.csv",
                                          "subject,group,time,age,dose,iq,pulse,value\n"
                                          "a,A,1,21,1,90,60,3\na,A,2,21,1,90,61,4\nb,A,1,35,1,NA,60,1\nb,A,2,35,1,NA,"
                                          "60,5\nc,A,1,28,1,95,60,2\nc,A,2,28,1,95,60,2\n"
                                          "d,B,1,44,2,99,60,7\nd,B,2,44,2,99,60,4\ne,B,1,52,2,80,60,6\ne,B,2,52,2,,60,"
                                          "9\nf,B,1,23,2,85,60,5\nf,B,2,23,2,85,60,8\n");
  const auto run_with = [&](const std::string& options) {
    return run_stats("anova", file, "--within time " + options);
  };
  expect_input_error(run_with("--between age"), {"\"age\" has 6 numeric levels", "covariates"});
  expect_input_error(run_with("--between group --covariates dose"), {"\"dose\" is determined by the groups"});
  expect_input_error(run_with("--covariates pulse"), {"table.csv", "pulse", "one value per subject"});
  expect_input_error(run_with("--covariates iq"), {"subject \"b\" has no value of covariate \"iq\""});
  const auto output =
      run_stats_as_json("anova", file, "--within time --between group --covariates iq --drop-incomplete");
  EXPECT_EQ(output["n_subjects_used"], 5);
  EXPECT_EQ(output["effects"][0]["df2"], 2);
  EXPECT_EQ(output["adjusted_means"].size(), 2U);
}

TEST(StatsAnova, WritesNotesToStderr) {
  const auto options = std::string(edge_case_options) + " --drop-incomplete";
  const auto csv_result = run_stats("anova", get_oracle_path("edge/missing_value.csv"), options);
  EXPECT_THAT(csv_result.stdout_text, testing::StartsWith("effect,ss,ss_error,df1,df2,F,p,"));
  EXPECT_EQ(std::ranges::count(csv_result.stdout_text, '\n'), 8);
  EXPECT_EQ(csv_result.stderr_text, "note: Subjects excluded because of missing values: s03.\n");
  const auto table_result = run_stats("anova", get_oracle_path("edge/missing_value.csv"), options + " --format table");
  EXPECT_LE(table_result.stdout_text.find('\n'), 120);
  EXPECT_THAT(table_result.stdout_text, testing::HasSubstr("gg_p"));
}

TEST(StatsAnova, FiltersRowsAndComputesSimpleEffects) {
  const auto expected = load_json(get_oracle_path("followup/resting.json"))["simple_effects"][0]["effects"];
  const std::string options = "--within Site --between Group --average-over Hemisphere ";
  expect_effects(run_stats_as_json("anova", get_oracle_path(resting_file), options + "--where Time=T1")["effects"],
                 expected);
  const auto time_effects = run_stats_as_json("anova", get_oracle_path(resting_file), options + "--at Time");
  EXPECT_EQ(time_effects["effects"][0]["at_level"], "T1");
  expect_fields(time_effects["effects"][0], expected[0]);
  EXPECT_EQ(time_effects["n_subjects_used"], 18);
  const auto two_group_effects =
      run_stats_as_json("anova", get_oracle_path(resting_file), options + "--where Group=ND,D+ --at Group,Time");
  EXPECT_EQ(two_group_effects["n_subjects_used"], 13);
}

TEST(StatsAnova, ErrorsNameCauseAndRelevantOption) {
  const auto base_file = get_oracle_path("edge/base.csv");
  expect_input_error(run_stats("anova", get_oracle_path("edge/missing_row.csv"), edge_case_options),
                     {"missing_row.csv", "s03", "--drop-incomplete"});
  expect_input_error(run_stats("anova", base_file, "--within Time"), {"more than one row", "--average-over"});
  expect_input_error(run_stats("anova", base_file, "--within Tme --value vale"), {"\"Time\"", "\"value\""});
  expect_input_error(run_stats("anova", base_file, "--within Site --where Time=T3"), {"no level \"T3\""});
  expect_input_error(run_stats("anova", base_file, "--within value"), {"only one role"});
  const TemporaryDirectory directory;
  expect_input_error(
      run_stats("anova", directory.create_file("a.csv", "subject,g,value\n1,a,1\n2,a,two\n"), "--between g"),
      {"line 3"});
  expect_input_error(
      run_stats("anova", directory.create_file("b.csv", "subject,g,value\n1,a,1\n2,,2\n"), "--between g"), {"line 3"});
}

TEST(StatsPairwise, OutputMatchesOracle) {
  const auto expected = load_json(get_oracle_path("followup/resting.json"))["t_tests"][1]["comparisons"];
  const auto output = run_stats_as_json("pairwise", get_oracle_path(resting_file),
                                        "--factor Group --at Site --where Time=T2 --average");
  ASSERT_EQ(output["comparisons"].size(), expected.size());
  expect_fields(output["comparisons"][0], expected[0]);
  expect_input_error(run_stats("pairwise", get_oracle_path(resting_file), ""), {"--factor"});
}

TEST(StatsCorrelate, OutputMatchesOracle) {
  const auto output = run_stats_as_json("correlate", get_oracle_path("correlation/missing.csv"), "--x x --y y");
  const auto oracle = load_json(get_oracle_path("correlation/missing.json"));
  EXPECT_EQ(output["n"], 12);
  for (const auto* method : {"kendall", "spearman", "pearson"}) {
    expect_fields(output[method], oracle[method], {"r_error", "r_notes"});
  }
}

TEST(StatsCorrelate, CountsEachSubjectOnce) {
  const TemporaryDirectory directory;
  const auto file = directory.create_file("scores.csv", "subject,a,b\np,0,1\np,2,3\nq,2,4\nr,4,8\n");
  expect_input_error(run_stats("correlate", file, "--x a --y b"), {"line 3", "\"p\"", "--average"});
  const auto output = run_stats_as_json("correlate", file, "--x a --y b --average --method pearson");
  EXPECT_EQ(output["n"], 3);
  expect_close(output["pearson"]["estimate"], 1);
  EXPECT_FALSE(output.contains("kendall"));
}

}  // namespace
}  // namespace spikestudy::test
