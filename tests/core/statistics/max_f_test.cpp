#include "spikestudy/statistics/max_f_test.hpp"

#include <gmock/gmock.h>

#include <cmath>

namespace spikestudy {
namespace {

/// Standard normal variables for groups of subjects, who have one row for each level of `time`.
struct NormalCohort {
  NormalCohort(const std::vector<std::size_t>& group_sizes, std::size_t time_count, std::size_t variable_count,
               Random random) {
    if (group_sizes.size() > 1) layout.factors.push_back(design.between_factors.emplace_back("group"));
    if (time_count > 1) layout.factors.push_back(design.within_factors.emplace_back("time"));
    for (std::size_t group = 0; group < group_sizes.size(); ++group) {
      for (std::size_t index = 0; index < group_sizes[group] * time_count; ++index) {
        auto& row = layout.rows.emplace_back();
        row.subject = std::to_string(100 * group + index / time_count);
        if (group_sizes.size() > 1) row.levels.push_back("G" + std::to_string(group + 1));
        if (time_count > 1) row.levels.push_back("T" + std::to_string(index % time_count + 1));
        for (double& value : values.emplace_back(variable_count)) value = random.draw_normal();
      }
    }
  }

  /// Adds `shift` to variable 0 in the rows that have all of `levels`.
  void add_shift(const std::vector<std::string>& levels, double shift) {
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::ranges::includes(layout.rows[row].levels, levels)) values[row][0] += shift;
    }
  }

  std::vector<MaxFEffect> run_tests(bool tests_mean) const {
    return run_max_f_tests(layout, std::vector<std::span<const double>>(values.begin(), values.end()), design,
                           {tests_mean}, Random(1));
  }

  LongTable layout;
  AnovaDesign design;
  std::vector<std::vector<double>> values;
};

TEST(MaxFTest, AdjustsForCovariatesAsTheMixedAnovaDoes) {
  NormalCohort cohort({5, 3}, 3, 1, Random(2));
  auto& age = cohort.layout.covariates.emplace_back(Covariate{"age"});
  for (std::size_t row = 0; row < cohort.values.size(); ++row) {
    cohort.layout.rows[row].value = cohort.values[row][0];
    age.values[cohort.layout.rows[row].subject] = static_cast<double>(row * row);
  }
  const auto expected_effects = compute_mixed_anova(cohort.layout, cohort.design).effects;
  const auto effects = cohort.run_tests(false);
  ASSERT_EQ(effects.size(), 3U);
  for (const auto& effect : effects) {
    const auto expected_effect = std::ranges::find(expected_effects, effect.name, &AnovaEffect::name);
    EXPECT_EQ(effect.df2, expected_effect->df2);
    EXPECT_NEAR(effect.tests[0].f, expected_effect->f, 1e-9);
  }
  const auto means = compute_adjusted_means(cohort.layout, cohort.design, {"group"});
  EXPECT_NEAR(effects[0].tests[0].estimate, means[1].mean - means[0].mean, 1e-9);
}

TEST(MaxFTest, StatisticsMatchTheMixedAnovaForUnequalGroups) {
  // More variables than one block of the implementation holds.
  NormalCohort cohort({4, 2, 3}, 3, 260, Random(1));
  const auto effects = cohort.run_tests(false);
  for (const std::size_t variable : {0, 259}) {
    for (std::size_t row = 0; row < cohort.values.size(); ++row)
      cohort.layout.rows[row].value = cohort.values[row][variable];
    const auto expected_effects = compute_mixed_anova(cohort.layout, cohort.design).effects;
    ASSERT_EQ(effects.size(), expected_effects.size());
    for (std::size_t i = 0; i < effects.size(); ++i) {
      EXPECT_EQ(effects[i].name, expected_effects[i].name);
      EXPECT_EQ(effects[i].df1, expected_effects[i].df1);
      EXPECT_EQ(effects[i].df2, expected_effects[i].df2);
      EXPECT_NEAR(effects[i].tests[variable].f, expected_effects[i].f, 1e-9);
      EXPECT_NEAR(effects[i].tests[variable].p, expected_effects[i].p, 1e-9);
    }
  }
}

TEST(MaxFTest, MeanMatchesEnumerationOfOneSampleT) {
  constexpr std::size_t subject_count = 8;
  NormalCohort cohort({subject_count}, 1, 5, Random(2));
  cohort.add_shift({}, 1);
  const auto compute_t = [&](std::size_t variable, std::size_t sign_bits) {
    std::vector<double> values(subject_count);
    for (std::size_t i = 0; i < subject_count; ++i)
      values[i] = ((sign_bits >> i & 1) != 0 ? -1 : 1) * cohort.values[i][variable];
    const auto descriptives = compute_descriptives(values);
    return std::abs(descriptives.mean / descriptives.se);
  };
  const auto tests = cohort.run_tests(true).at(0).tests;
  for (std::size_t variable = 0; variable < tests.size(); ++variable) {
    int exceedance_count = 0;
    for (std::size_t sign_bits = 0; sign_bits < 256; ++sign_bits) {
      double max_t = 0;
      for (std::size_t other = 0; other < tests.size(); ++other) max_t = std::max(max_t, compute_t(other, sign_bits));
      exceedance_count += max_t >= compute_t(variable, 0) - 1e-9 ? 1 : 0;
    }
    EXPECT_DOUBLE_EQ(tests[variable].p_max, exceedance_count / 256.0);
  }
}

TEST(MaxFTest, EstimatesUnweightedContrasts) {
  NormalCohort cohort({7, 4}, 2, 3, Random(3));
  cohort.add_shift({"G2", "T2"}, 1000);
  const auto effects = cohort.run_tests(true);
  const std::vector<std::tuple<std::string, std::string, double>> expected_effects{
      {"group", "G2 - G1", 500},
      {"time", "T2 - T1", 500},
      {"group:time", "(G2 - G1) x (T2 - T1)", 1000},
      {"mean", "", 250}};
  ASSERT_EQ(effects.size(), expected_effects.size());
  for (std::size_t i = 0; i < effects.size(); ++i) {
    const auto& [name, contrast, estimate] = expected_effects[i];
    EXPECT_EQ(effects[i].name, name);
    EXPECT_EQ(effects[i].contrast, contrast);
    EXPECT_NEAR(effects[i].tests[0].estimate, estimate, 3);
    EXPECT_LT(effects[i].tests[0].p_max, 0.01) << name;
  }
}

TEST(MaxFTest, ExcludesMissingAndConstantVariables) {
  NormalCohort cohort({6}, 2, 3, Random(4));
  cohort.values[3][0] = undefined_value;
  for (auto& row : cohort.values) row[1] = 0.1;
  for (const auto& effect : cohort.run_tests(true)) {
    EXPECT_THAT(effect.tests[0].p_max, testing::IsNan());
    EXPECT_THAT(effect.tests[1].p_max, testing::IsNan());
    EXPECT_GE(effect.tests[2].p_max, 1 / 32.0);
  }
}

TEST(MaxFTest, InteractionIsNotAffectedByMainEffects) {
  NormalCohort cohort({5, 3}, 3, 4, Random(5));
  const auto expected_tests = cohort.run_tests(false).back().tests;
  cohort.add_shift({"G1"}, 50);
  cohort.add_shift({"T3"}, 50);
  const auto tests = cohort.run_tests(false).back().tests;
  for (std::size_t variable = 0; variable < tests.size(); ++variable)
    EXPECT_NEAR(tests[variable].p_max, expected_tests[variable].p_max, 1e-3);
}

/// Returns, for each effect, in how many of `cohort_count` cohorts from `make_cohort(random)` any variable is
/// significant.
template <class MakeCohort>
std::vector<int> count_family_wise_rejections(int cohort_count, bool tests_mean, const MakeCohort& make_cohort) {
  std::vector<int> counts;
  for (int seed = 0; seed < cohort_count; ++seed) {
    const auto effects = make_cohort(Random(6).fork(seed)).run_tests(tests_mean);
    counts.resize(effects.size());
    for (std::size_t i = 0; i < effects.size(); ++i)
      counts[i] += std::ranges::min(effects[i].tests, {}, &VariableTest::p_max).p_max <= 0.05 ? 1 : 0;
  }
  testing::Test::RecordProperty("rejections", testing::PrintToString(counts));
  return counts;
}

// Without a correction, 40 of 100 cohorts with 10 variables have a rejection. A valid test exceeds 11 with probability
// 0.004.
TEST(MaxFTest, ControlsFamilyWiseErrorWithUnequalGroups) {
  const auto make_cohort = [](const Random& random) { return NormalCohort({6, 4}, 2, 10, random); };
  EXPECT_THAT(count_family_wise_rejections(100, true, make_cohort), testing::Each(testing::Le(11)));
}

TEST(MaxFTest, ControlsFamilyWiseErrorForSkewedValuesAtThreeLevels) {
  const auto make_cohort = [](const Random& random) {
    NormalCohort cohort({7}, 3, 10, random);
    for (auto& row : cohort.values) {
      for (double& value : row) value = std::exp(value);
    }
    return cohort;
  };
  EXPECT_THAT(count_family_wise_rejections(100, false, make_cohort), testing::ElementsAre(testing::Le(11)));
}

// The test is approximate here. docs/method/coupling.md gives the measured rate.
TEST(MaxFTest, SignFlipsLimitTheErrorIfTheSmallerGroupVariesMore) {
  const auto make_cohort = [](const Random& random) {
    NormalCohort cohort({17, 7}, 1, 30, random);
    for (auto& row : std::span(cohort.values).last(7)) {
      for (double& value : row) value *= 2;
    }
    return cohort;
  };
  EXPECT_THAT(count_family_wise_rejections(200, false, make_cohort), testing::ElementsAre(testing::Le(30)));
}

}  // namespace
}  // namespace spikestudy
