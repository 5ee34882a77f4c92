// Tests that known effects are detected in public recordings.

#include "spikestudy/common/files.hpp"
#include "study_directory_fixture.hpp"

namespace spikestudy::test {
namespace {

class PublicRecordingsTest : public StudyDirectoryTest {
 protected:
  void SetUp() override {
    REQUIRE_REFERENCE();
    std::filesystem::create_directory_symlink(*find_reference_directory() / "data", directory / "data");
  }

  void copy_example_study(const std::string& name) const {
    directory.create_file("study.json", read_file(get_source_directory() / "studies/examples" / (name + ".json")));
  }
};

TEST_F(PublicRecordingsTest, ArithmeticLowersAlphaWeightsAndIsClassifiedAcrossSubjects) {
  directory.create_file("study.json", R"({
    "data": {"manifest": "data/eegmat/manifest.csv", "resample_hz": 125, "window_s": 4},
    "analyses": {
      "weights": {"type": "connectivity", "within": ["condition"], "between": ["group"], "bands": ["alpha"]},
      "state": {"type": "classification", "target": "condition", "bands": ["delta", "theta", "alpha", "beta"],
                "encoder": {"scope": "subject"}, "readout": {"method": "linear", "combine_bands": true},
                "validation": {"by": "subject", "folds": 6, "controls": false}}}})");
  run_study();
  EXPECT_LT(run_query("SELECT p FROM anova WHERE measure = 'adjusted_weight' AND effect = 'condition'")[0]["p"], 0.001);
  const auto means =
      run_query("SELECT avg(adjusted_weight) AS mean FROM site_weights GROUP BY condition ORDER BY condition");
  EXPECT_LT(means[0]["mean"], means[1]["mean"]);
  EXPECT_GE(run_query("SELECT accuracy FROM scores")[0]["accuracy"], 0.76);
}

TEST_F(PublicRecordingsTest, EyesClosedRaisesOccipitoparietalAlphaWeightsInAllSubjects) {
  directory.create_file("study.json", R"({
    "data": {"manifest": "data/eegmmidb/manifest.csv", "to_s": 60, "window_s": 4}, "bands": ["alpha"],
    "analyses": {"weights": {"type": "connectivity", "within": ["condition"]}}})");
  run_study();
  const auto increases = run_query(R"(SELECT sum(adjusted_weight * iif(condition = 'eyes_closed', 1, -1)) AS rise
                              FROM site_weights WHERE site = 'occipitoparietal' GROUP BY subject)");
  ASSERT_EQ(increases.size(), 5U);
  for (const auto& subject : increases) EXPECT_GT(subject["rise"], 0);
}

TEST_F(PublicRecordingsTest, SingleTrialOddballIsSignificantOnlyForStrongResponder) {
  copy_example_study("oddball_muse_public");
  run_study({"--set", "validation.controls=false"});
  const auto scores = run_query("SELECT subject, p_permutation AS p FROM scores ORDER BY subject");
  ASSERT_EQ(scores.size(), 3U);
  EXPECT_LT(scores[0]["p"], 0.05);
  EXPECT_GT(scores[2]["p"], 0.05);
}

TEST_F(PublicRecordingsTest, SegmentsConcatenatedTrialsByEvents) {
  copy_example_study("oddball_trials_public");
  run_study();
  EXPECT_EQ(run_query("SELECT sum(kept + rejected) AS n FROM sample_counts WHERE analysis = 'group'")[0]["n"], 200);
  EXPECT_EQ(run_query("SELECT units FROM scores WHERE method = 'linear'")[0]["units"], 10);
}

}  // namespace
}  // namespace spikestudy::test
