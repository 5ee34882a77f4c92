#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "spikestudy/random/random.hpp"
#include "spikestudy/validation/forecast_folds.hpp"
#include "spikestudy/validation/forecast_skill.hpp"

namespace spikestudy::test {
namespace {

using testing::ElementsAre;

std::vector<std::size_t> make_consecutive_indices(std::size_t count) {
  std::vector<std::size_t> indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

TEST(ForecastFolds, EqualTimeSeriesSplitWithAGapOfOneHorizon) {
  const auto indices = make_consecutive_indices(12);
  const ForecastTimeline timeline{indices, 2, compute_period_starts(indices, 2), {}};
  // From scikit-learn's TimeSeriesSplit(n_splits=2, gap=2).
  const auto first_split = split_forecast_samples(timeline, indices, 0, false);
  EXPECT_THAT(first_split.training_indices, ElementsAre(0, 1));
  EXPECT_THAT(first_split.test_indices, ElementsAre(4, 5, 6, 7));
  const auto second_split = split_forecast_samples(timeline, indices, 1, false);
  EXPECT_THAT(second_split.training_indices, ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_THAT(second_split.test_indices, ElementsAre(8, 9, 10, 11));
}

TEST(ForecastFolds, InnerFoldsEndBeforeTheirOuterFoldForEverySubject) {
  ForecastTimeline timeline{make_consecutive_indices(300), 7, {}, {}};
  for (std::size_t origin = 5; origin < 200; origin += 3) timeline.origins.push_back(origin);
  timeline.period_starts = compute_period_starts(timeline.origins, 4);
  const auto indices = make_consecutive_indices(timeline.origins.size());
  const auto find_origin_range = [&](const std::vector<std::size_t>& sample_indices) {
    const auto [first, last] =
        std::ranges::minmax(sample_indices, {}, [&](std::size_t i) { return timeline.origins[i]; });
    return std::pair(timeline.origins[first], timeline.origins[last]);
  };
  for (std::size_t fold_index = 0; fold_index < 4; ++fold_index) {
    const auto inner = split_forecast_samples(timeline, indices, fold_index, true);
    const auto outer = split_forecast_samples(timeline, indices, fold_index, false);
    const auto outer_start = find_origin_range(outer.test_indices).first;
    EXPECT_LT(find_origin_range(inner.training_indices).second + 7, find_origin_range(inner.test_indices).first);
    EXPECT_LT(find_origin_range(inner.test_indices).second + 7, outer_start);
    EXPECT_LT(find_origin_range(outer.training_indices).second + 7, outer_start);
  }
}

TEST(ForecastFolds, TimeIndicesPreserveOrderAndSkipNoIndex) {
  // Subject 1 starts later and lacks the time 30. Subject 2 is sampled between the others' times.
  const std::vector<double> times{10, 20, 30, 40, 90, 20, 40, 90, 15, 25, 35};
  const std::vector<std::size_t> subject_ids{0, 0, 0, 0, 0, 1, 1, 1, 2, 2, 2};
  EXPECT_THAT(assign_time_indices(times, subject_ids), testing::ElementsAre(0, 1, 2, 3, 4, 1, 3, 4, 0, 1, 2));
}

TEST(ForecastSkill, UsesLongBlocksOrSubjectsOrWithholdsTheTest) {
  const auto origins = make_consecutive_indices(300);
  std::vector<std::size_t> subjects(300);
  EXPECT_EQ(count_groups(choose_forecast_units(origins, subjects, 10, 1).ids), 10U);
  EXPECT_EQ(choose_forecast_units(origins, subjects, 10, 10).withheld_reason, "");
  const auto short_units = choose_forecast_units(origins, subjects, 11, 10);
  EXPECT_THAT(short_units.withheld_reason, testing::HasSubstr("5 blocks of 61 time points"));
  const std::vector<double> errors(300, 1);
  const std::vector<double> persistence_errors(300, 4);
  const auto comparison = compare_forecast_skill({errors, persistence_errors, persistence_errors}, short_units);
  EXPECT_DOUBLE_EQ(comparison.difference, 0.75);
  EXPECT_TRUE(std::isnan(comparison.test.p));

  for (std::size_t i = 0; i < subjects.size(); ++i) subjects[i] = i % 5;
  EXPECT_FALSE(choose_forecast_units(origins, subjects, 10, 1).are_subjects);
  EXPECT_FALSE(choose_forecast_units(origins, subjects, 10, 1, true).are_subjects);
  EXPECT_TRUE(choose_forecast_units(origins, subjects, 11, 10).are_subjects);
  EXPECT_THAT(choose_forecast_units(origins, subjects, 11, 10, true).withheld_reason, testing::HasSubstr("no dates"));
}

std::vector<double> make_random_walk(Random& random, std::size_t length) {
  std::vector<double> walk{0};
  while (walk.size() < length) walk.push_back(walk.back() + random.draw_normal());
  return walk;
}

/// Runs 1,000 tests of forecasts that are as good as persistence, and checks the rate of rejections. The target is the
/// change of a random walk over one horizon. The forecast is twice the change of the walk's predictable part, so it has
/// the same mean squared error as persistence. The walks of the subjects have a correlation of 0.9.
void expect_nominal_error_rate(std::size_t subject_count) {
  constexpr std::size_t horizon = 10, forecast_count = 400, trial_count = 1000, length = forecast_count + horizon;
  std::vector<std::size_t> origins, subject_ids;
  for (std::size_t i = 0; i < subject_count * forecast_count; ++i) {
    origins.push_back(i % forecast_count);
    subject_ids.push_back(i / forecast_count);
  }
  const auto units = choose_forecast_units(origins, subject_ids, 16, horizon);
  const auto compute_change = [](const auto& common_walk, const auto& subject_walk, std::size_t t) {
    return std::sqrt(0.9) * (common_walk[t + horizon] - common_walk[t]) +
           std::sqrt(0.1) * (subject_walk[t + horizon] - subject_walk[t]);
  };
  Random random(1);
  std::size_t win_count = 0, loss_count = 0;
  for (std::size_t trial = 0; trial < trial_count; ++trial) {
    const auto common_predictable = make_random_walk(random, length), common_noise = make_random_walk(random, length);
    std::vector<double> errors, persistence_errors;
    for (std::size_t subject = 0; subject < subject_count; ++subject) {
      const auto subject_predictable = make_random_walk(random, length);
      const auto subject_noise = make_random_walk(random, length);
      for (std::size_t t = 0; t < forecast_count; ++t) {
        const double predictable_change = 0.5 * compute_change(common_predictable, subject_predictable, t);
        const double change = predictable_change + compute_change(common_noise, subject_noise, t);
        errors.push_back(std::pow(change - 2 * predictable_change, 2));
        persistence_errors.push_back(change * change);
      }
    }
    const auto comparison = compare_forecast_skill({errors, persistence_errors, persistence_errors}, units);
    if (comparison.test.p < 0.05) ++(comparison.difference > 0 ? win_count : loss_count);
  }
  EXPECT_THAT(win_count + loss_count, testing::AllOf(testing::Ge(30U), testing::Le(80U)));
  testing::Test::RecordProperty("wins", std::to_string(win_count));
  testing::Test::RecordProperty("losses", std::to_string(loss_count));
}

TEST(ForecastSkill, KeepsTheErrorRateForOverlappingTargets) { expect_nominal_error_rate(1); }

TEST(ForecastSkill, KeepsTheErrorRateForCorrelatedSubjects) { expect_nominal_error_rate(8); }

}  // namespace
}  // namespace spikestudy::test
