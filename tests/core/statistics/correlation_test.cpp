#include "spikestudy/statistics/correlation.hpp"

#include "oracle.hpp"

namespace spikestudy::test {
namespace {

constexpr std::array all_methods{CorrelationMethod::kendall, CorrelationMethod::spearman, CorrelationMethod::pearson};

std::vector<double> read_column_values(const TextTable& file, const std::string& name) {
  std::vector<double> values(file.get_row_count());
  for (std::size_t row = 0; row < values.size(); ++row) {
    values[row] = file.get_optional_number(row, file.get_column_index(name)).value_or(undefined_value);
  }
  return values;
}

TEST(Correlation, MatchesR) {
  const auto files = list_json_files(get_oracle_path("correlation"));
  ASSERT_EQ(files.size(), 11);
  for (const auto& path : files) {
    auto oracle = load_json(path);
    // For identical ranks, R's rho is 1 minus a rounding error, and these two values contain only that error.
    if (path.stem() == "monotone") oracle["spearman"].update({{"statistic", 0}, {"p_asymptotic", 0}});
    // R labels the statistic T, although its p value is from the normal approximation, whose statistic is z.
    if (path.stem() == "constant") oracle["kendall"]["statistic_name"] = "z";
    const TextTable file(path.parent_path() / oracle["input"].get<std::string>());
    for (const auto method : all_methods) {
      SCOPED_TRACE(path.string() + " " + get_enum_name(method));
      const auto result =
          compute_correlation(read_column_values(file, oracle["x"]), read_column_values(file, oracle["y"]), method);
      EXPECT_EQ(result.n, oracle["n"]);
      expect_fields(to_json_rows(make_correlation_table({&result, 1}))[0], oracle[get_enum_name(method)],
                    {"r_error", "r_notes"});
    }
  }
}

TEST(Correlation, IsUndefinedForFewerThanTwoPairs) {
  for (const auto method : all_methods) {
    for (const auto& values : {std::vector<double>{}, {1.0}}) {
      const auto result = compute_correlation(values, values, method);
      EXPECT_TRUE(std::isnan(result.estimate) && std::isnan(result.p)) << get_enum_name(method);
    }
  }
}

TEST(Correlation, IdenticalRanksHaveSinglePermutationProbability) {
  const std::vector<double> x{1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  expect_close(compute_correlation(x, x, CorrelationMethod::spearman).p, 2.0 / 3628800);
  expect_close(compute_correlation(x, x, CorrelationMethod::kendall).p, 2.0 / 3628800);
}

}  // namespace
}  // namespace spikestudy::test
