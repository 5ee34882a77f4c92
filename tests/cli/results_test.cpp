#include <gmock/gmock.h>

#include <sstream>

#include "commands/run/display.hpp"
#include "commands/run/results.hpp"
#include "spikestudy/store/writer.hpp"
#include "support/files.hpp"

namespace spikestudy::test {
namespace {

std::string format_result_table(const Table& table) {
  const TemporaryDirectory directory;
  const Progress progress{.job_counts = {3, 3}, .analyses = {{"a", "t", {}, true}}, .computed_count = 1};
  StoreWriter writer(directory / "store", {.study = "s", .analyses = {{"a", "t"}}}, {}, 1, [] {});
  writer.complete_analysis(0, {writer.add_job(JobRecord{.result = {.tables = {table}}}).id});
  writer.commit(progress);
  std::ostringstream output;
  cli::print_results(output, directory / "store", "s", progress);
  return output.str();
}

}  // namespace

TEST(PrintResults, ShowsMainColumnsOfFirstMeasure) {
  EXPECT_THAT(format_result_table({"anova",
                                   {"time", "band", "measure", "effect", "ss", "F", "p", "gg_p"},
                                   {{"T1", "alpha", "weight", "site", 9.0, 2.5, 0.5, Cell{}},
                                    {"T1", "alpha", "power", "site", 9.0, 3.5, 0.01, Cell{}}}}),
              ::testing::StartsWith("== a (t) ==\n"
                                    "time  band   measure  effect    F    p\n"
                                    "T1    alpha  weight   site    2.5  0.5\n\n"
                                    "1 jobs computed, 2 already stored."));
}

TEST(PrintResults, TruncatesLongAnovaWithNote) {
  Table anova{"anova", {"effect", "p"}, std::vector<Row>(40, {"dull", 0.05})};
  anova.rows.push_back({"found", 0.04});
  EXPECT_THAT(format_result_table(anova),
              ::testing::HasSubstr("effect     p\nfound   0.04\nOnly the 1 of 41 effects with p < 0.05"));
}

TEST(PrintResults, TruncatesLongAnovaByCorrectedPValue) {
  Table anova{"anova", {"effect", "p", "gg_p"}, std::vector<Row>(40, {"uncorrected", 0.01, 0.2})};
  anova.rows.push_back({"found", 0.04, Cell{}});
  EXPECT_THAT(format_result_table(anova), ::testing::HasSubstr("effect     p\nfound   0.04\nOnly the 1 of 41 effects"));
}

TEST(PrintResults, ListsEffectsSignificantOnlyForBaselineMeasure) {
  EXPECT_THAT(format_result_table({"anova",
                                   {"band", "measure", "effect", "p"},
                                   {{"alpha", "adjusted_weight", "time", 0.5},
                                    {"alpha", "adjusted_weight", "site", 0.01},
                                    {"alpha", "log_power", "time", 0.02},
                                    {"alpha", "log_power", "site", 0.03}}}),
              ::testing::HasSubstr("without a network, has p < 0.05 for these effects:\n"
                                   "band   measure    effect     p\n"
                                   "alpha  log_power  time    0.02\n\n"));
}

TEST(PrintResults, ShowsWithheldTestsWithReason) {
  EXPECT_THAT(format_result_table({"anova",
                                   {"band", "measure", "effect", "p", "withheld"},
                                   {{"alpha", "weight", "time", Cell{}, "trial counts differ"},
                                    {"alpha", "weight", "site", 0.5, Cell{}},
                                    {"alpha", "weight", "time:site", Cell{}, "trial counts differ"}}}),
              ::testing::HasSubstr("effect    p\nalpha  weight   site    0.5\nTests withheld for time, time:site "
                                   "(band alpha, measure weight): trial counts differ.\n"));
}

TEST(PrintResults, OmitsScoresOfDegenerateCube) {
  EXPECT_THAT(format_result_table({"scores",
                                   {"band", "method", "accuracy", "health", "withheld"},
                                   {{"alpha", "desnn", 0.9, "degenerate", Cell{}},
                                    {"alpha", "baseline", 0.6, Cell{}, "rates differ"}}}),
              ::testing::HasSubstr("alpha  desnn               degenerate\n"
                                   "alpha  baseline       0.6\n"
                                   "Tests withheld for baseline (band alpha): rates differ.\n"));
}

TEST(ProgressDisplay, DrawsBarOnlyOnTerminal) {
  const Progress progress{.job_counts = {200, 50}, .jobs_per_s = 0.5, .remaining_s = 300};
  std::ostringstream terminal;
  std::ostringstream file;
  cli::ProgressDisplay(terminal, true).show(progress);
  cli::ProgressDisplay(file, false).show(progress);
  EXPECT_EQ(file.str(), "50 of 200 jobs (25%), 0.50 jobs/s, 5 min left\n");
  EXPECT_THAT(terminal.str(), ::testing::HasSubstr("[#####---------------] 50 of 200 jobs (25%), 0.50 jobs/s"));
}

}  // namespace spikestudy::test
