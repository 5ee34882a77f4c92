// Behaviour that is required of every readout.

#include <functional>

#include "spikestudy/readout/screened_readout.hpp"
#include "synthetic_tasks.hpp"

namespace spikestudy::test {
namespace {

struct ReadoutCase {
  std::string name;
  std::function<ReadoutPredictions(const FeatureMatrix&, const ReadoutTask&)> predict;
};

ReadoutCase make_desnn_case(std::string name, double similarity) {
  return {std::move(name), [similarity](const FeatureMatrix& features, const ReadoutTask& task) {
            return predict_from_activity({{.similarity = similarity}, features}, task);
          }};
}

class ReadoutContract : public testing::TestWithParam<ReadoutCase> {
 protected:
  static ReadoutPredictions predict(const FeatureMatrix& features, const ReadoutTask& task) {
    return GetParam().predict(features, task);
  }
};

std::ostream& operator<<(std::ostream& out, const ReadoutCase& readout) { return out << readout.name; }

INSTANTIATE_TEST_SUITE_P(
    Readouts, ReadoutContract,
    testing::Values(make_desnn_case("desnn", 0), make_desnn_case("merging", 1),
                    ReadoutCase{"linear",
                                [](const auto& features, const auto& task) { return predict_linear(features, task); }},
                    ReadoutCase{"screened", [](const auto& features,
                                               const auto& task) { return predict_screened(features, task); }},
                    ReadoutCase{"mlr", predict_mlr}, ReadoutCase{"svm", predict_svm},
                    ReadoutCase{"mlp", [](const auto& features,
                                          const auto& task) { return predict_mlp(features, task, Random(1)); }}),
    testing::PrintToStringParamName());

TEST_P(ReadoutContract, SeparatesThreeClassesWithoutWritingToStdout) {
  const ClassificationFixture fixture({0, 1, 2}, 20, 6, 4, Random(1));
  testing::internal::CaptureStdout();
  const auto predictions = predict(fixture.features, fixture.task).values[0];
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
  EXPECT_GT(compute_classification_metrics(fixture.make_confusion_matrix(predictions)).accuracy, 0.93);
}

TEST_P(ReadoutContract, GivesPredictedClassTheHighestScore) {
  const ClassificationFixture fixture({0, 1}, 20, 6, 1, Random(10));
  const auto predictions = predict(fixture.features, fixture.task);
  ASSERT_EQ(predictions.class_scores.size(), fixture.task.test_rows.size());
  for (std::size_t i = 0; i < predictions.class_scores.size(); ++i) {
    const auto& scores = predictions.class_scores[i];
    EXPECT_EQ(scores.at(static_cast<std::size_t>(predictions.values[0][i])), std::ranges::max(scores));
    EXPECT_NE(scores[0], scores[1]);
  }
}

TEST_P(ReadoutContract, PredictsRegressionTargetsInOriginalUnits) {
  const auto features = make_noise_matrix(200, 2, Random(2));
  Numbers true_values(features.row_count);
  for (std::size_t row = 0; row < true_values.size(); ++row) true_values[row] = 1000 + 50 * features.get_row(row)[1];
  const auto predictions =
      predict(features, make_task(200, 0, Numbers(true_values.begin(), true_values.begin() + 150))).values[0];
  EXPECT_GT(score_regression(std::span(true_values).subspan(150), predictions).r2, 0.9);
}

TEST_P(ReadoutContract, PredictsTestRowsIndependently) {
  for (const std::size_t column_count : {4, 80}) {
    for (const std::size_t class_count : {0, 2}) {
      ClassificationFixture fixture({0, 1, 1}, 10, column_count, 1, Random(3));
      fixture.task.class_count = class_count;
      const auto original_predictions = predict(fixture.features, fixture.task).values[0];
      for (const auto row : std::span(fixture.task.test_rows).subspan(30)) {
        for (double& value : fixture.features.get_row(row)) value = 1e3 * value + 1e4;
      }
      const auto perturbed_predictions = predict(fixture.features, fixture.task).values[0];
      EXPECT_TRUE(
          std::equal(original_predictions.begin(), original_predictions.begin() + 30, perturbed_predictions.begin()));
    }
  }
}

TEST_P(ReadoutContract, FitsTargetSetsIndependently) {
  ClassificationFixture fixture({0, 1, 2}, 8, 3, 1, Random(4));
  auto& task = fixture.task;
  task.class_count = 200;  // Enough columns that the linear readouts use several batches.
  Random random(5);
  for (int i = 0; i < 3; ++i) random.shuffle(task.target_sets.emplace_back(Numbers(task.target_sets[0])));
  const auto batch_predictions = predict(fixture.features, task).values;
  ASSERT_EQ(batch_predictions.size(), 4);
  for (std::size_t set_index = 0; set_index < 4; ++set_index) {
    auto single_set_task = task;
    single_set_task.target_sets = {task.target_sets[set_index]};
    EXPECT_EQ(predict(fixture.features, single_set_task).values[0], batch_predictions[set_index]);
  }
  EXPECT_NE(batch_predictions[0], batch_predictions[1]);
}

TEST_P(ReadoutContract, NeverPredictsClassAbsentFromTraining) {
  ClassificationFixture fixture({1, 2}, 10, 3, 1, Random(6));
  for (const auto row : fixture.task.test_rows) fixture.features.get_row(row)[0] *= 100;
  EXPECT_THAT(predict(fixture.features, fixture.task).values[0], testing::Each(testing::AnyOf(1, 2)));
  std::ranges::fill(fixture.task.target_sets[0], 1);
  EXPECT_THAT(predict(fixture.features, fixture.task).values[0], testing::Each(1));
}

TEST_P(ReadoutContract, HandlesSingleSampleAndConstantFeatures) {
  const auto features = make_feature_matrix({{0.1, 5}, {0.1, 5}, {0.1, 5}, {7, 5}});
  EXPECT_THAT(predict(features, make_task(4, 2, {1})).values[0], testing::ElementsAre(1, 1, 1));
  EXPECT_THAT(predict(features, make_task(4, 0, {3})).values[0], match_values_approximately({3, 3, 3}));
  EXPECT_THAT(predict(features, make_task(4, 0, {1, 2, 3})).values[0],
              testing::ElementsAre(testing::DoubleNear(2, 0.01)));
  EXPECT_THAT(predict(features, make_task(4, 2, {0, 1, 0, 1})).values, testing::ElementsAre(testing::IsEmpty()));
}

TEST_P(ReadoutContract, RejectsInvalidTask) {
  const auto features = make_noise_matrix(3, 2, Random(7));
  EXPECT_THROW(predict(features, make_task(3, 2, {})), std::invalid_argument);
  EXPECT_THROW(predict(features, make_task(4, 2, {0, 1})), std::invalid_argument);
  EXPECT_THROW(predict(features, make_task(3, 2, {0, 2})), std::invalid_argument);
}

TEST(Perceptron, LearnsNonlinearBoundary) {
  const auto features = make_noise_matrix(300, 2, Random(8));
  Numbers labels(features.row_count);
  for (std::size_t row = 0; row < labels.size(); ++row)
    labels[row] = features.get_row(row)[0] * features.get_row(row)[1] > 0 ? 1 : 0;
  const auto task = make_task(300, 2, Numbers(labels.begin(), labels.begin() + 200));
  EXPECT_LT(score_regression(std::span(labels).subspan(200), predict_mlp(features, task, Random(1)).values[0]).mae,
            0.1);
}

TEST(ClassWeights, ImproveMinorityRecallOfSvmAndPerceptron) {
  const ClassificationFixture fixture({0, 1, 1, 1, 1, 1, 1}, 100, 2, 0.8, Random(9));
  for (const auto& predictions :
       {predict_svm(fixture.features, fixture.task), predict_mlp(fixture.features, fixture.task, Random(1))}) {
    EXPECT_GT(
        compute_classification_metrics(fixture.make_confusion_matrix(predictions.values[0])).class_metrics[0].recall,
        0.5);
  }
}

}  // namespace
}  // namespace spikestudy::test
