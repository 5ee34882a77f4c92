#include "spikestudy/readout/swarm_selection.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

namespace spikestudy::test {
namespace {

using testing::ElementsAre;

/// Standard normal features, with one column per channel and alternating classes.
struct SwarmProblem {
  Random random{7};
  FeatureMatrix features;
  std::vector<std::size_t> channel_indices;
  std::vector<double> targets;
  std::size_t class_count = 2;

  explicit SwarmProblem(std::size_t column_count, std::size_t row_count = 120)
      : features(row_count, column_count), channel_indices(column_count) {
    for (double& value : features.values) value = random.draw_normal();
    std::iota(channel_indices.begin(), channel_indices.end(), 0);
    for (std::size_t row = 0; row < row_count; ++row) targets.push_back(static_cast<double>(row % 2));
  }

  /// Adds the target to each of `columns`, and large noise that cancels in their sum.
  void add_joint_effect(const std::vector<std::size_t>& columns) {
    for (std::size_t row = 0; row < features.row_count; ++row) {
      for (const auto column : columns) {
        const double noise = 6 * random.draw_normal();
        features.get_row(row)[column] += 1.5 * targets[row] + noise;
        features.get_row(row)[columns.front()] -= noise;
      }
    }
  }

  std::vector<std::size_t> select_channels(std::size_t count, const SwarmParameters& parameters = {}) const {
    return SwarmSelector(features, channel_indices).select_channels(targets, class_count, count, parameters, Random(1));
  }
};

TEST(SwarmSelector, FindsPairAndTripleAmongNoiseChannels) {
  SwarmProblem problem(300);
  problem.add_joint_effect({17, 250});
  problem.add_joint_effect({3, 99, 180});
  EXPECT_THAT(problem.select_channels(5), ElementsAre(3, 17, 99, 180, 250));
}

TEST(SwarmSelector, FindsPairWithApproximateNeighborSearch) {
  SwarmProblem problem(6000);
  problem.add_joint_effect({40, 5900});
  EXPECT_THAT(problem.select_channels(2), ElementsAre(40, 5900));
}

TEST(SwarmSelector, FindsPairForRegressionInAnyUnit) {
  SwarmProblem problem(100);
  problem.class_count = 0;
  for (double& target : problem.targets) target = problem.random.draw_normal();
  problem.add_joint_effect({5, 60});
  for (double& target : problem.targets) target = 1e6 + 1e3 * target;
  for (double& value : problem.features.values) value *= 1e-9;
  EXPECT_THAT(problem.select_channels(2), ElementsAre(5, 60));
}

TEST(SwarmSelector, SelectsChannelForEachClassIfOneClassIsAbsent) {
  SwarmProblem problem(50);
  problem.class_count = 5;
  for (std::size_t row = 0; row < problem.features.row_count; ++row) {
    const std::size_t label = row % 4 + 1;
    problem.targets[row] = static_cast<double>(label);
    problem.features.get_row(row)[10 * label] += 2;
  }
  EXPECT_THAT(problem.select_channels(4), ElementsAre(10, 20, 30, 40));
}

TEST(SwarmSelector, GroupsColumnsByChannel) {
  SwarmProblem problem(60);
  for (auto& channel_index : problem.channel_indices) channel_index %= 30;
  problem.add_joint_effect({34, 51});
  EXPECT_THAT(problem.select_channels(2), ElementsAre(4, 21));
}

TEST(SwarmSelector, IterationsReplaceRedundantChannels) {
  SwarmProblem problem(40, 1000);
  for (std::size_t row = 0; row < problem.features.row_count; ++row) {
    const auto values = problem.features.get_row(row);
    values[0] += 3 * problem.targets[row];
    for (std::size_t column = 1; column < 5; ++column) values[column] = values[0] + 0.05 * values[column];
    values[20] += 0.8 * problem.targets[row];
  }
  EXPECT_THAT(problem.select_channels(2, {.iteration_count = 0}), testing::Each(testing::Lt(5U)));
  EXPECT_THAT(problem.select_channels(2), ElementsAre(testing::Lt(5U), 20));
}

TEST(SwarmSelector, ReturnsRequestedCountForDegenerateData) {
  for (const std::size_t row_count : {1, 2, 3, 20}) {
    SwarmProblem problem(8, row_count);
    EXPECT_THAT(problem.select_channels(7), testing::SizeIs(7));
    EXPECT_THAT(problem.select_channels(9), testing::SizeIs(8));
    std::ranges::fill(problem.features.values, 0.1);
    EXPECT_THAT(problem.select_channels(3), ElementsAre(0, 1, 2));
  }
}

TEST(SwarmSelector, RejectsInvalidArguments) {
  SwarmProblem problem(4);
  problem.channel_indices = {0, 0, 0, 1};
  EXPECT_THROW(problem.select_channels(1), std::invalid_argument);
  problem.channel_indices = {0, 0, 1, 1};
  problem.targets.pop_back();
  EXPECT_THROW(problem.select_channels(1), std::invalid_argument);
  problem.targets.push_back(0);
  problem.features.values.front() = std::nan("");
  EXPECT_THROW(problem.select_channels(1), std::invalid_argument);
}

}  // namespace
}  // namespace spikestudy::test
