#include <gmock/gmock.h>

#include <set>

#include "studies/study_fixture.hpp"

namespace spikestudy::test {
namespace {

const std::string time_by_group_analysis = R"({"type": "connectivity", "within": "time", "between": "group")";

CohortOptions make_tiny_oddball_cohort() {
  return {.design = CohortDesign::oddball, .subject_counts = {2}, .rate_hz = 100, .trial_counts = {9, 6, 0}};
}

std::string make_epoch_analysis(const std::string& data_keys = "", const std::string& extra_keys = "") {
  return R"({"type": "connectivity", "within": "event", "where": {"time": "T1"}, )" + extra_keys +
         R"("data": {"events": ["standard", "target"], "epoch_s": [-0.2, 0.6])" + data_keys + "}}";
}

TEST(Connectivity, SiteWeightIsMeanOfChannelWeights) {
  StudyFixture fixture;
  fixture.run_analysis(time_by_group_analysis + "}");
  EXPECT_EQ(fixture.get_rows("site_weights").size(), 6U * 2 * 2 * 5);
  EXPECT_EQ(fixture.get_rows("channel_weights").size(), 6U * 2 * 19);

  const auto subject = fixture.get_rows("site_weights").front()["subject"];
  const auto site = fixture.get_row(
      "site_weights", {{"subject", subject}, {"time", "T2"}, {"hemisphere", "left"}, {"site", "frontal"}});
  for (const std::string measure : {"weight", "adjusted_weight", "log_power"}) {
    const auto get_channel_value = [&](const std::string& channel) {
      return fixture.get_row("channel_weights", {{"subject", subject}, {"time", "T2"}, {"channel", channel}})[measure];
    };
    EXPECT_NEAR(site[measure], (get_channel_value("Fp1").get<double>() + get_channel_value("F3").get<double>()) / 2,
                1e-12)
        << measure;
  }
}

TEST(Connectivity, UsesOneWiringPerSubjectAndOneForAllGroups) {
  StudyFixture fixture;
  fixture.run_analysis(time_by_group_analysis + R"(, "cube": {"learning": 0}})");
  std::map<Json, std::set<std::string>> model_ids_by_subject;
  std::set<std::string> all_model_ids;
  for (const auto& row : fixture.get_rows("model_weights")) {
    model_ids_by_subject[row["subject"]].insert(row["model"].get<std::string>());
    all_model_ids.insert(row["model"].get<std::string>());
  }
  EXPECT_THAT(model_ids_by_subject, testing::Each(testing::Pair(testing::_, testing::SizeIs(1))));
  EXPECT_EQ(all_model_ids.size(), 6U + 1);
}

TEST(Connectivity, GroupModelsWriteFigureTables) {
  StudyFixture fixture;
  fixture.run_analysis(time_by_group_analysis + R"(, "connections": 10, "jackknife": true})");
  const Json model_filter{{"group", "ND"}, {"time", "T1"}};
  EXPECT_EQ(fixture.get_rows("connections", model_filter).size(), 10U);
  EXPECT_EQ(fixture.get_rows("connection_differences", {{"group", "ND"}, {"time", "T2 - T1"}}).size(), 10U);
  EXPECT_EQ(fixture.get_rows("clusters", model_filter).size(), 180U);
  EXPECT_THAT(fixture.get_rows("interactions", model_filter), testing::Not(testing::IsEmpty()));

  int input_synapse_count = 0;
  for (const auto& bin :
       fixture.get_rows("weight_histograms", {{"group", "ND"}, {"time", "T1"}, {"synapses", "input"}})) {
    input_synapse_count += bin["count"].get<int>();
  }
  EXPECT_EQ(input_synapse_count, 19 * 2 * 6);
  EXPECT_EQ(fixture.get_row("jackknife", {{"group", "ND"}, {"time", "T1"}, {"measure", "activation_level"}})["models"],
            2);
}

TEST(Connectivity, AddingStatisticalTestReusesModels) {
  StudyFixture fixture;
  fixture.run_analysis(time_by_group_analysis + "}");
  fixture.run_analysis(time_by_group_analysis + R"(, "pairwise": {"factor": "time", "at": "site"}})");
  EXPECT_THAT(fixture.get_computed_job_counts(), testing::ElementsAre(testing::Pair("weight_tables", 1)));
  EXPECT_EQ(fixture.get_rows("pairwise", {{"measure", "adjusted_weight"}}).size(), 5U);
}

TEST(Connectivity, EqualizesErpTrialCountsByDefault) {
  StudyFixture fixture(make_tiny_oddball_cohort());
  fixture.run_analysis(make_epoch_analysis());
  EXPECT_THAT(fixture.get_notes(), testing::HasSubstr("the minimum over all cells: 6"));
  const auto target_waveforms = fixture.get_rows("waveforms", {{"event", "target"}});
  const auto standard_waveforms = fixture.get_rows("waveforms", {{"event", "standard"}});

  fixture.run_analysis(make_epoch_analysis(R"(, "equal_trials": false)"));
  EXPECT_THAT(fixture.get_notes(), testing::HasSubstr("can cause spurious effects"));
  EXPECT_EQ(fixture.get_rows("waveforms", {{"event", "target"}}), target_waveforms);
  EXPECT_NE(fixture.get_rows("waveforms", {{"event", "standard"}}), standard_waveforms);
}

TEST(Connectivity, EpochsAreStimulusLockedAndBaselineCorrected) {
  StudyFixture fixture(make_tiny_oddball_cohort());
  fixture.run_analysis(make_epoch_analysis(R"(, "reject_uv": 100)", R"("latencies_ms": [380], )"));
  std::map<double, double> grand_mean;
  for (const auto& row : fixture.get_rows("waveforms"))
    grand_mean[row["time_ms"]] += row["amplitude"].get<double>() / 38;
  ASSERT_EQ(grand_mean.size(), 80U);
  EXPECT_EQ(grand_mean.begin()->first, -200);

  double baseline_sum = 0;
  for (const auto& [time_ms, amplitude] : grand_mean) baseline_sum += time_ms < 0 ? amplitude : 0;
  EXPECT_NEAR(baseline_sum, 0, 1e-9);
  const auto get_amplitude = [](const auto& point) { return point.second; };
  EXPECT_NEAR(std::ranges::min_element(grand_mean, {}, get_amplitude)->first, 100, 20);  // The synthetic N1.
  EXPECT_NEAR(std::ranges::max_element(grand_mean, {}, get_amplitude)->first, 380, 50);  // The synthetic P3.
  EXPECT_THAT(fixture.get_rows("active_neurons", {{"latency_ms", 380}}), testing::Not(testing::IsEmpty()));
}

TEST(Connectivity, CountsRejectionsPerCell) {
  StudyFixture fixture(make_tiny_oddball_cohort());
  fixture.run_analysis(make_epoch_analysis(R"(, "reject_uv": 70)"));
  int rejected_count = 0;
  for (const auto& row : fixture.get_rows("sample_counts")) {
    EXPECT_EQ(row["kept"].get<int>() + row["rejected"].get<int>(), row["event"] == "target" ? 6 : 9);
    rejected_count += row["rejected"].get<int>();
  }
  EXPECT_THAT(fixture.get_notes(),
              testing::HasSubstr(std::to_string(rejected_count) + " of 60 windows or epochs were rejected"));
}

}  // namespace
}  // namespace spikestudy::test
