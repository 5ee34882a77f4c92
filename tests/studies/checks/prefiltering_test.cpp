#include "studies/command_line_fixture.hpp"

namespace spikestudy {
namespace {

class Prefiltering : public CommandLineFixture {
 protected:
  /// Runs a study of two groups of four subjects, whose EDF headers state `first_filters` and `second_filters`.
  /// Returns the bands in which the group effect is withheld, one per line.
  std::string find_withheld_bands(const std::string& first_filters, const std::string& second_filters) const {
    std::string manifest = "file,subject,group\n";
    for (unsigned i = 0; i < 8; ++i) {
      const auto values = make_sine_waves(labels.size(), 200, i + 1);
      EdfBuilder builder{.signals = {}};
      for (std::size_t c = 0; c < labels.size(); ++c) {
        builder.signals.push_back(
            {.label = labels[c], .values = values[c], .prefiltering = i < 4 ? first_filters : second_filters});
      }
      write_input(fmt::format("{}.edf", i), builder.build_bytes());
      manifest += fmt::format("{}.edf,s{},g{}\n", i, i, i / 4);
    }
    write_input("manifest.csv", manifest);
    write_input(
        "study.json",
        R"({"data": {"manifest": "manifest.csv"}, "cube": {"box": [5, 5, 5]}, "bands": ["delta", "alpha", "broadband"],
        "analyses": {"w": {"type": "connectivity", "between": "group", "group_models": false}}})");
    run_study();
    return run_query(
        "SELECT band FROM anova WHERE effect = 'group' AND measure = 'log_power' AND withheld LIKE '%filters%' "
        "AND p IS NULL ORDER BY band");
  }
};

TEST_F(Prefiltering, GroupsWithDifferentFiltersAreComparedOnlyInsideBothPassbands) {
  EXPECT_EQ(find_withheld_bands("HP:0.1Hz LP:30Hz", "HP: DC; LP: 44 Hz"), "broadband\n");
  EXPECT_EQ(find_withheld_bands("HP:1Hz LP:0Hz", "HP:0.1Hz LP:50Hz"), "broadband\ndelta\n");
}

TEST_F(Prefiltering, EqualOrUnstatedFiltersWithholdNothing) {
  EXPECT_EQ(find_withheld_bands("HP:0.5Hz LP:30Hz", "HP:0.500000Hz LP:30.000000Hz N:50Hz"), "");
  EXPECT_EQ(find_withheld_bands("HP:0.5Hz LP:30Hz", ""), "");
}

}  // namespace
}  // namespace spikestudy
