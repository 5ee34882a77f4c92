#include "spikestudy/readout/feature_selection.hpp"

#include <nlohmann/json.hpp>

#include "spikestudy/common/files.hpp"
#include "spikestudy/readers/text_table.hpp"
#include "support/files.hpp"
#include "synthetic_tasks.hpp"

namespace spikestudy::test {
namespace {

TEST(SnrScores, MatchNumpy) {
  const auto data_directory = get_source_directory() / "tests/data/readout";
  const TextTable table(data_directory / "snr.csv");
  const auto expected = nlohmann::json::parse(read_file(data_directory / "snr.json"))["features"];
  ASSERT_EQ(expected.size(), 5);
  for (const auto& feature : expected) {
    std::vector<Numbers> values;
    Numbers labels;
    for (std::size_t row = 0; row < table.get_row_count(); ++row) {
      if (feature["feature"] != table.get_text(row, table.get_column_index("feature"))) continue;
      values.push_back({table.get_number(row, table.get_column_index("value"))});
      labels.push_back(table.get_number(row, table.get_column_index("class")));
    }
    EXPECT_THAT(
        compute_snr_scores(make_feature_matrix(values), make_task(labels.size(), 3, labels).training_rows, labels),
        match_values_approximately({feature["snr"].is_null() ? 0 : feature["snr"].get<double>()}));
  }
}

TEST(SnrScores, UseBestOneVsRestScoreOnSelectedRows) {
  // Class 2 has mean 11 and SD sqrt(2); the rest have mean 1 and SD sqrt(4/3).
  const auto features = make_feature_matrix({{-999}, {0}, {2}, {0}, {2}, {10}, {12}});
  EXPECT_THAT(compute_snr_scores(features, std::vector<std::size_t>{1, 2, 3, 4, 5, 6}, Numbers{0, 0, 1, 1, 2, 2}),
              match_values_approximately({10 / (std::sqrt(2.0) + std::sqrt(4.0 / 3))}));
}

TEST(SelectBestFeatures, ReturnsColumnOrderAndResolvesTiesByLowerIndex) {
  const Numbers scores{1, 0.5, 1, 3, 1};
  EXPECT_THAT(select_best_features(scores, 3), testing::ElementsAre(0, 2, 3));
  EXPECT_THAT(select_best_features(scores, 9), testing::SizeIs(5));
}

}  // namespace
}  // namespace spikestudy::test
