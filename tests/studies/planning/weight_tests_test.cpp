#include <gmock/gmock.h>

#include "spikestudy/statistics/comparisons.hpp"
#include "studies/noise_cohort.hpp"

namespace spikestudy::test {
namespace {

/// Writes eight subjects in two groups at two times. Their signals are white noise.
void write_cohort_with_ages(const StudyFixture& fixture) {
  CsvCohort cohort(fixture, "group,time,age");
  for (int subject = 0; subject < 8; ++subject) {
    for (int time = 0; time < 2; ++time) {
      cohort.add_recording(subject, fmt::format("G{},T{},{}", subject % 2, time, 20 + subject * subject),
                           make_noise_signal(2 * subject + time, 200));
    }
  }
}

std::string make_age_analysis(const std::string& keys, const std::string& data_keys = "") {
  return fmt::format(R"({{"type": "connectivity", "within": "time", "data": {{"rate_hz": 100{}}}, {}}})", data_keys,
                     keys);
}

TEST(WeightTests, CovariatesAdjustEveryTestWithoutRetraining) {
  StudyFixture fixture;
  write_cohort_with_ages(fixture);
  const std::string keys = R"("between": "group", "pairwise": [{"factor": "group"}], "simple_effects": [["time"]])";
  fixture.run_analysis(make_age_analysis(keys));
  const Json group_effect{{"measure", "weight"}, {"effect", "group"}};
  EXPECT_EQ(fixture.get_row("anova", group_effect)["df2"], 6);

  fixture.run_analysis(make_age_analysis(keys + R"(, "covariates": ["age"])"));
  EXPECT_FALSE(fixture.get_computed_job_counts().contains("subject_models"));
  for (const auto* table : {"anova", "simple_effects", "channel_effects"})
    EXPECT_EQ(fixture.get_rows(table, group_effect).at(0)["df2"], 5) << table;
  const auto comparison = fixture.get_row("pairwise", {{"measure", "weight"}});
  EXPECT_NEAR(comparison["p"], fixture.get_row("anova", group_effect)["p"], 1e-9);
  double difference = 0;
  const auto means = fixture.get_rows("site_means", {{"measure", "weight"}});
  for (const auto& row : means) difference += (row["group"] == "G0" ? 2 : -2) * row["adjusted_mean"].get<double>();
  EXPECT_NEAR(difference / static_cast<double>(means.size()), comparison["difference"], 1e-9);
}

TEST(WeightTests, NumericBetweenFactorIsAnError) {
  const StudyFixture fixture;
  write_cohort_with_ages(fixture);
  EXPECT_THAT(fixture.get_planning_error(make_age_analysis(R"("between": "age")")),
              testing::HasSubstr("list it in covariates"));
}

TEST(WeightTests, RegionsAreTestedLikeSites) {
  const std::string atlas = "/usr/share/mricron/templates/aal.nii";
  if (!std::filesystem::exists(atlas + ".gz")) GTEST_SKIP() << "mricron-data is not installed";
  StudyFixture fixture;
  write_cohort_with_ages(fixture);
  fixture.run_analysis(make_age_analysis(fmt::format(
      R"("cube": {{"box": []}}, "atlas": {{"volume": "{0}.gz", "labels": "{0}.txt", "space": "mni"}}, "correlate": "age",
         "pairwise": [{{"factor": "time", "at": ["hemisphere", "site"]}}, {{"factor": "hemisphere", "at": ["site"]}}])",
      atlas)));
  const Json filter{{"region", "Precuneus_L"}, {"measure", "weight_change"}};
  const auto test = fixture.get_row("region_tests", filter);
  EXPECT_NEAR(test["p"], fixture.get_row("region_pairwise", {{"at_level", "Precuneus_L"}})["p"], 1e-9);
  const auto means = fixture.get_rows("region_means", filter);
  ASSERT_EQ(means.size(), 2U);
  EXPECT_NEAR(test["estimate"], means[1]["mean"].get<double>() - means[0]["mean"].get<double>(), 1e-12);
  EXPECT_EQ(fixture.get_rows("region_correlations", filter).size(), 2U * 3);
  EXPECT_EQ(fixture.get_rows("region_anova", {{"effect", "time:region"}}).size(), 2U);
  EXPECT_EQ(fixture.get_rows("region_weights", {{"region", "Precuneus_L"}}).at(0)["neurons"],
            fixture.get_rows("neuron_regions", {{"region", "Precuneus_L"}}).size());
  const auto neurons = fixture.get_rows("neuron_regions");
  const auto connections = fixture.get_rows("connections");
  ASSERT_FALSE(connections.empty());
  for (const auto& row : connections) EXPECT_EQ(row["post_region"], neurons.at(row["post"])["region"]);
}

TEST(Routes, FormOneTreePerModelAndChannel) {
  StudyFixture fixture;
  write_cohort_with_ages(fixture);
  fixture.run_analysis(make_age_analysis(R"("routes": {"from": ["f3", "P4"], "depth": 2, "min_share": 0.01})"));
  std::map<Json, int> depths_by_neuron{{nullptr, 0}};
  for (const auto& row : fixture.get_rows("routes", {{"time", "T1"}, {"channel", "F3"}})) {
    EXPECT_EQ(row["depth"], depths_by_neuron.at(row["pre"]) + 1);
    EXPECT_GE(row["share"], 0.01);
    EXPECT_TRUE(depths_by_neuron.emplace(row["post"], row["depth"]).second);
  }
  EXPECT_THAT(fixture.get_rows("routes", {{"channel", "F3"}, {"depth", 2}}), testing::Not(testing::IsEmpty()));
  EXPECT_THAT(fixture.get_rows("routes", {{"depth", 3}}), testing::IsEmpty());
  EXPECT_THAT(fixture.get_planning_error(make_age_analysis(R"("routes": {"from": "Cz"})")),
              testing::HasSubstr("\"Cz\" is not among the channels used"));
  fixture.run_analysis(make_age_analysis(R"("routes": {"from": "F3", "min_share": 1})"));
  EXPECT_THAT(fixture.get_notes(), testing::HasSubstr("The route from F3 is empty"));
}

TEST(Waveforms, IntervalsAreOverSubjects) {
  StudyFixture fixture;
  write_cohort_with_ages(fixture);
  fixture.run_analysis(
      make_age_analysis(R"("between": "group")", R"(, "kind": "erp", "filter_hz": [], "baseline_s": [])"));
  const auto get_amplitudes = [](int group, int time) {
    std::vector<double> amplitudes;
    for (int subject = group; subject < 8; subject += 2)
      amplitudes.push_back(make_noise_signal(2 * subject + time, 200).get_channel(1)[7]);
    return amplitudes;
  };
  const auto expect_row = [&](const std::string& table, const char* group, const char* time, double mean,
                              ConfidenceInterval ci95) {
    const auto row = fixture.get_rows(table, {{"group", group}, {"time", time}, {"channel", "F4"}}).at(7);
    EXPECT_NEAR(row["amplitude"], mean, 0.01);
    EXPECT_NEAR(row["ci95_low"], ci95.low, 0.01);
    EXPECT_NEAR(row["ci95_high"], ci95.high, 0.01);
  };
  const auto summary = compute_descriptives(get_amplitudes(1, 0));
  expect_row("waveforms", "G1", "T0", summary.mean, summary.ci95);
  const auto paired_test = compute_paired_test(get_amplitudes(0, 1), get_amplitudes(0, 0));
  expect_row("difference_waves", "G0", "T1 - T0", paired_test.difference, paired_test.ci95);
  const auto welch_test = compute_welch_test(get_amplitudes(1, 1), get_amplitudes(0, 1));
  expect_row("difference_waves", "G1 - G0", "T1", welch_test.difference, welch_test.ci95);
}

}  // namespace
}  // namespace spikestudy::test
