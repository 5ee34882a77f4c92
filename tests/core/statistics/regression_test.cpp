#include "spikestudy/statistics/regression.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "spikestudy/random/random.hpp"

namespace spikestudy::test {
namespace {

using WeightedPredictions = std::vector<WeightedPrediction>;

TEST(RegressionMetrics, MatchDefinitions) {
  const auto metrics = compute_regression_metrics(WeightedPredictions{{1, 2}, {2, 2}, {3, 5}});
  EXPECT_DOUBLE_EQ(metrics.rmse, std::sqrt(5.0 / 3));
  EXPECT_DOUBLE_EQ(metrics.mae, 1);
  EXPECT_DOUBLE_EQ(metrics.r, std::sqrt(3.0) / 2);
  EXPECT_DOUBLE_EQ(metrics.r2, -1.5);
  EXPECT_TRUE(std::isnan(metrics.r2_interval.low));
  EXPECT_TRUE(std::isnan(compute_regression_metrics(WeightedPredictions{{1, 1}, {1, 2}}).r2));
}

TEST(RegressionMetrics, WeightOfTwoEqualsRepeatedPrediction) {
  const auto weighted_metrics =
      compute_regression_metrics(WeightedPredictions{{1e9 + 1, 1e9 + 2, 2}, {1e9 + 2, 1e9 + 2}, {1e9 + 3, 1e9 + 5}});
  const auto repeated_metrics = compute_regression_metrics(WeightedPredictions{{1, 2}, {1, 2}, {2, 2}, {3, 5}});
  EXPECT_DOUBLE_EQ(weighted_metrics.rmse, repeated_metrics.rmse);
  EXPECT_DOUBLE_EQ(weighted_metrics.r, repeated_metrics.r);
  EXPECT_DOUBLE_EQ(weighted_metrics.r2, repeated_metrics.r2);
}

TEST(RegressionMetrics, IntervalsCoverThePopulationValues) {
  constexpr int simulation_count = 2000;
  for (const std::size_t unit_count : {10, 40}) {
    for (const double correlation : {0.2, 0.8}) {
      Random random = Random(1).fork(unit_count);
      int r_covered_count = 0;
      int r2_covered_count = 0;
      for (int simulation_index = 0; simulation_index < simulation_count; ++simulation_index) {
        WeightedPredictions predictions;
        for (std::size_t unit = 0; unit < unit_count; ++unit) {
          const double predicted_value = correlation * random.draw_normal();
          const double true_value = predicted_value + std::sqrt(1 - correlation * correlation) * random.draw_normal();
          predictions.push_back({true_value, predicted_value, 1, unit});
        }
        const auto metrics = compute_regression_metrics(predictions);
        const auto count_coverage = [](ConfidenceInterval interval, double value) {
          return interval.low <= value && value <= interval.high ? 1 : 0;
        };
        r_covered_count += count_coverage(metrics.r_interval, correlation);
        r2_covered_count += count_coverage(metrics.r2_interval, correlation * correlation);
      }
      EXPECT_NEAR(r_covered_count, 0.955 * simulation_count, 0.035 * simulation_count)
          << unit_count << " units, r " << correlation;
      EXPECT_NEAR(r2_covered_count, 0.955 * simulation_count, 0.035 * simulation_count)
          << unit_count << " units, r " << correlation;
    }
  }
}

}  // namespace
}  // namespace spikestudy::test
