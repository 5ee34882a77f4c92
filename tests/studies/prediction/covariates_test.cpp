#include <gmock/gmock.h>

#include "studies/noise_cohort.hpp"

namespace spikestudy::test {
namespace {

using testing::HasSubstr;

/// A synthetic cohort of noise, in which `age` determines `stage` and `score`. `arm` is unrelated to `age`.
class PredictionCovariates : public testing::Test {
 protected:
  PredictionCovariates() {
    CsvCohort cohort(fixture, "age,stage,arm,score");
    for (int subject = 0; subject < 24; ++subject) {
      const int age = 20 + subject + (subject < 12 ? 0 : 20);
      const bool is_first_arm = subject % 4 == 0 || subject % 4 == 3;
      cohort.add_recording(
          subject, fmt::format("{},{},{},{}", age, age < 40 ? "early" : "late", is_first_arm ? "a" : "b", 100 - age),
          make_noise_signal(subject, 128));
    }
  }

  /// `keys` is merged into a classification of `stage` with the covariate `age`.
  static std::string make_analysis(const std::string& keys = "{}") {
    auto analysis = Json::parse(R"({"type": "classification", "target": "stage", "covariates": ["age"],
      "data": {"rate_hz": 64, "window_s": 1}, "validation": {"folds": 4, "controls": false}})");
    analysis.merge_patch(Json::parse(keys));
    return analysis.dump();
  }

  /// Returns the planning error if subject s0 has two rows, whose `age` cells are the arguments.
  std::string get_age_error(const std::string& first_age, const std::string& second_age) const {
    auto manifest = fmt::format("file,subject,stage,age\nrecording_1.csv,s0,early,{}\nrecording_2.csv,s0,early,{}\n",
                                first_age, second_age);
    for (int i = 3; i < 10; ++i)
      manifest += fmt::format("recording_{0}.csv,s{0},{1},30\n", i, i % 2 == 0 ? "early" : "late");
    fixture.get_directory().create_file("manifest.csv", manifest);
    return fixture.get_planning_error(make_analysis());
  }

  StudyFixture fixture;
  const Json covariate_filter{{"method", "covariates"}};
};

TEST_F(PredictionCovariates, PredictOnlyTargetsThatDependOnThem) {
  fixture.run_analysis(make_analysis());
  auto scores = fixture.get_row("scores", covariate_filter);
  EXPECT_EQ(scores["balanced_accuracy"], 1.0);
  EXPECT_GT(scores["ci_low"], 0.5);
  EXPECT_EQ(scores["p_permutation"], 0.05);
  EXPECT_EQ(fixture.get_row("method_comparisons", {{"control_method", "covariates"}})["winner"], "covariates");

  fixture.run_analysis(make_analysis(R"({"target": "arm"})"));
  scores = fixture.get_row("scores", covariate_filter);
  EXPECT_LT(scores["balanced_accuracy"], 0.65);
  EXPECT_GT(scores["p_permutation"], 0.2);

  fixture.run_analysis(make_analysis(R"({"type": "regression", "target": "score"})"));
  EXPECT_GT(fixture.get_row("regression_scores", covariate_filter)["r2"], 0.95);
}

TEST_F(PredictionCovariates, UseTheCubesFoldsWithoutRetraining) {
  fixture.run_analysis(make_analysis(R"({"covariates": null, "validation": {"controls": true}})"));
  EXPECT_THAT(fixture.get_rows("scores", covariate_filter), testing::IsEmpty());
  fixture.run_analysis(make_analysis(R"({"validation": {"controls": true}})"));
  EXPECT_EQ(fixture.get_computed_job_counts(), (std::map<std::string, int>{{"conventional", 4}, {"score_tables", 1}}));
  for (const auto* column : {"fold", "sample"}) {
    EXPECT_EQ(get_column(fixture.get_rows("predictions", covariate_filter), column),
              get_column(fixture.get_rows("predictions", {{"method", "linear"}}), column));
  }
}

TEST_F(PredictionCovariates, AreIndependentOfSubjectCentringAndChannelSelection) {
  fixture.run_analysis(make_analysis(R"({"encoder": {"scope": "subject"}, "selection": {"count": 2}})"));
  const auto scores = fixture.get_row("scores", covariate_filter);
  EXPECT_EQ(scores["balanced_accuracy"], 1.0);
  EXPECT_EQ(scores["p_permutation"], 0.05);
}

TEST_F(PredictionCovariates, RejectInvalidColumnsAndValues) {
  const auto get_error = [&](const std::string& keys) { return fixture.get_planning_error(make_analysis(keys)); };
  EXPECT_THAT(get_error(R"({"covariates": ["agee"]})"),
              HasSubstr(R"(covariates: the manifest has no column "agee"; did you mean "age"?)"));
  EXPECT_THAT(get_error(R"({"covariates": ["age", "Age"]})"), HasSubstr(R"(lists the column "Age" twice)"));
  EXPECT_THAT(get_error(R"({"type": "regression", "target": "age"})"), HasSubstr(R"("age" is the target)"));
  EXPECT_THAT(get_error(R"({"covariates": null, "validation": {"compare": ["covariates"]}})"),
              HasSubstr(R"(the model "covariates" needs columns)"));

  EXPECT_THAT(get_age_error("41", "old"), HasSubstr(R"(manifest.csv, line 3, column "age": )"));
  EXPECT_THAT(get_age_error("", "n/a"), HasSubstr(R"(line 2, column "age": subject "s0" has no value)"));
  EXPECT_THAT(get_age_error("41", "42"),
              HasSubstr(R"(line 3, column "age": subject "s0" has 42 here and 41 on line 2)"));
  EXPECT_THAT(get_age_error("30", "30.0"), HasSubstr(R"("age" is 30 for every subject)"));
  EXPECT_EQ(get_age_error("", "41"), "no error was thrown");
}

}  // namespace
}  // namespace spikestudy::test
