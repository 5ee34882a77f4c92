#include "oracle.hpp"
#include "spikestudy/statistics/comparisons.hpp"

namespace spikestudy::test {
namespace {

/// Calls `check(entry, input_file)` for each entry in `section` of both post hoc oracle files.
template <class Check>
void visit_post_hoc_cases(const std::string& section, const Check& check) {
  for (const std::string name : {"resting", "oddball"}) {
    const auto oracle = load_json(get_oracle_path("followup/" + name + ".json"));
    ASSERT_FALSE(oracle[section].empty());
    for (const auto& entry : oracle[section]) {
      SCOPED_TRACE(name + " " + entry.dump().substr(0, 100));
      check(entry, get_oracle_path("followup") / oracle["input"].template get<std::string>());
    }
  }
}

/// Returns the row that equals `expected` in all `keys`, and expects there to be exactly one.
Json find_matching_row(const Json& rows, const Json& expected, const Names& keys) {
  Json matching_rows = Json::array();
  for (const auto& row : rows) {
    if (std::ranges::all_of(keys, [&](const auto& key) { return row[key] == expected[key]; }))
      matching_rows.push_back(row);
  }
  EXPECT_EQ(matching_rows.size(), 1) << expected;
  return matching_rows.at(0);
}

TEST(SimpleEffects, MatchAfex) {
  visit_post_hoc_cases("simple_effects", [](const Json& entry, const std::filesystem::path& input_file) {
    Names at_factors;
    Names levels;
    for (const auto& condition : entry["where"].items()) {
      at_factors.push_back(condition.key());
      levels.push_back(condition.value());
    }
    const auto results = compute_simple_effects(load_long_table(input_file), parse_anova_design(entry), at_factors);
    const auto matching_result = std::ranges::find(results, levels, &SimpleEffects::levels);
    ASSERT_NE(matching_result, results.end());
    EXPECT_EQ(matching_result->anova.subject_count, entry["n_subjects_used"]);
    expect_effects(to_json_rows(make_simple_effects_table(at_factors, {*matching_result})), entry["effects"]);
  });
}

TEST(SimpleEffects, ExcludeIncompleteSubjectFromEverySubset) {
  const auto results = compute_simple_effects(load_long_table(get_oracle_path("edge/missing_row.csv")),
                                              {{"Time", "Site"}}, {"Time"}, {.drop_incomplete = true});
  ASSERT_EQ(results.size(), 2);
  for (const auto& result : results) EXPECT_EQ(result.anova.subject_count, 10);
}

TEST(Pairwise, MatchesR) {
  visit_post_hoc_cases("t_tests", [](const Json& entry, const std::filesystem::path& input_file) {
    const Names at_factors = entry["at"].is_null() ? Names{} : Names{entry["at"].get<std::string>()};
    const auto rows = to_json_rows(make_pairwise_table(
        compute_pairwise_tests(load_long_table(input_file, entry["where"]), entry["factor"], at_factors)));
    ASSERT_EQ(rows.size(), entry["comparisons"].size());
    for (const auto& expected : entry["comparisons"]) {
      const auto row = find_matching_row(rows, expected, {"at_level", "a", "b"});
      EXPECT_EQ(row["test"], entry["test"]);
      expect_fields(row, expected);
    }
  });
}

TEST(Pairwise, PairsBySubjectRegardlessOfRowOrder) {
  // The differences are 1, 2 and 3, with mean 2 and SD 1.
  const LongTable table{{"time"},
                        {{"p", {"post"}, 11},
                         {"q", {"post"}, 22},
                         {"r", {"pre"}, 30},
                         {"r", {"post"}, 33},
                         {"q", {"pre"}, 20},
                         {"p", {"pre"}, 10}}};
  const auto result = compute_pairwise_tests(table, "time").comparisons.at(0);
  EXPECT_EQ(result.level_a, "post");
  EXPECT_DOUBLE_EQ(result.t, 2 * std::sqrt(3.0));
  EXPECT_DOUBLE_EQ(result.cohen_dz, 2);
}

TEST(Pairwise, ReturnsUndefinedPForZeroVariance) {
  for (const auto& [name, factor] : {std::pair{"exact_time_shift", "Time"}, {"group_of_one", "Group"}}) {
    const auto tests =
        compute_pairwise_tests(load_long_table(get_oracle_path("edge") / (std::string(name) + ".csv")), factor);
    EXPECT_TRUE(std::isnan(tests.comparisons.at(0).p) && std::isnan(tests.comparisons.at(0).p_holm)) << name;
    EXPECT_THAT(tests.notes, testing::ElementsAre(testing::HasSubstr("no test")));
  }
}

TEST(Pairwise, RejectsUnpairedSubjectAndSingleLevel) {
  EXPECT_THROW(compute_pairwise_tests(load_long_table(get_oracle_path("edge/missing_row.csv")), "Time"), InputError);
  EXPECT_THROW(compute_pairwise_tests(load_long_table(get_oracle_path("edge/one_level_between.csv")), "Group"),
               InputError);
}

TEST(Descriptives, MatchR) {
  visit_post_hoc_cases("descriptives", [](const Json& entry, const std::filesystem::path& input_file) {
    const auto rows = to_json_rows(make_descriptives_table(load_long_table(input_file), entry["by"]));
    ASSERT_EQ(rows.size(), entry["cells"].size());
    for (const auto& expected : entry["cells"]) expect_fields(find_matching_row(rows, expected, entry["by"]), expected);
  });
}

TEST(PValueAdjustment, MatchesR) {
  const auto oracle = load_json(get_oracle_path("followup/p_adjust.json"));
  const auto parse_numbers = [](const Json& values) {
    std::vector<double> result;
    for (const auto& value : values) result.push_back(value.is_null() ? undefined_value : value.get<double>());
    return result;
  };
  ASSERT_FALSE(oracle["cases"].empty());
  for (const auto& entry : oracle["cases"]) {
    const auto p_values = parse_numbers(entry["p"]);
    EXPECT_THAT(adjust_holm(p_values),
                testing::Pointwise(testing::NanSensitiveDoubleEq(), parse_numbers(entry["holm"])));
    EXPECT_THAT(adjust_benjamini_hochberg(p_values),
                testing::Pointwise(testing::NanSensitiveDoubleEq(), parse_numbers(entry["bh"])));
  }
}

TEST(Jackknife, MatchesStandardErrorOfMean) {
  EXPECT_DOUBLE_EQ(compute_jackknife_standard_error(std::vector{4.0, 3.5, 1.5}),
                   compute_descriptives(std::vector{1.0, 2.0, 6.0}).se);
  EXPECT_TRUE(std::isnan(compute_jackknife_standard_error(std::vector{1.0})));
}

}  // namespace
}  // namespace spikestudy::test
