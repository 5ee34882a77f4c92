#include "studies/command_line_fixture.hpp"

namespace spikestudy {
namespace {

constexpr auto connectivity_keys = R"("type": "connectivity")";
constexpr auto classification_keys = R"("type": "classification", "target": "time")";

class UnusedKeys : public CommandLineFixture {
 protected:
  UnusedKeys() {
    std::string manifest = "file,subject,time\n";
    for (unsigned i = 0; i < 6; ++i) {
      write_input(fmt::format("{}.edf", i), make_edf(labels, make_sine_waves(4, 200, i + 1)));
      manifest += fmt::format("{}.edf,s{},T{}\n", i, i / 2, i % 2);
    }
    write_input("manifest.csv", manifest);
  }

  void write_analyses(const std::string& analyses, const std::string& top_level_keys = "") const {
    write_input(
        "study.json",
        fmt::format(
            R"({{{} "data": {{"manifest": "manifest.csv"}}, "cube": {{"box": [5, 5, 5]}}, "analyses": {{{}}}}})",
            top_level_keys, analyses));
  }

  void write_analysis(const std::string& type_keys, const std::string& keys,
                      const std::string& top_level_keys = "") const {
    write_analyses(fmt::format(R"("a": {{{}, {}}})", type_keys, keys), top_level_keys);
  }
};

TEST_F(UnusedKeys, ReportsKeyWithoutEffectAndItsCause) {
  const std::vector<std::array<std::string, 4>> cases{
      {connectivity_keys, R"("readout": {"k": 5})", "readout.k",
       R"("readout" applies to classification and regression)"},
      {connectivity_keys, R"("selection": {"count": 2})", "selection.count",
       R"("selection" applies to classification)"},
      {classification_keys, R"("selection": {"method": "swarm"})", "selection.method", "selection.count is not set"},
      {classification_keys, R"("selection": {"count": 2, "particles": 5})", "selection.particles",
       R"(selection.method is "snr")"},
      {connectivity_keys, R"("encoder": {"window_steps": 4})", "encoder.window_steps", R"(encoder.method is "tbr")"},
      {connectivity_keys, R"("encoder": {"alpha": 1, "threshold": 2})", "encoder.alpha", "encoder.threshold is fixed"},
      {connectivity_keys, R"("encoder": {"alpha": 1}, "sweep": {"encoder.method": ["rate", "bsa"]})", "encoder.alpha",
       "encoder.method is"},
      {connectivity_keys, R"("cube": {"learning": 2, "stdp_rate": 0.01})", "cube.learning",
       "cube.stdp_rate replaces it"},
      {connectivity_keys, R"("data": {"hold_steps": 2})", "data.hold_steps", "it applies to fMRI"},
      {connectivity_keys, R"("data": {"trials_column": "n"})", "data.trials_column",
       "it applies to files of evoked responses"},
      {connectivity_keys, R"("data": {"band_filter": "butterworth"})", "data.band_filter",
       R"("bands" has no frequency band)"},
      {connectivity_keys, R"("data": {"event_factor": "cue"})", "data.event_factor", "data.events is not set"},
      {connectivity_keys, R"("data": {"epoch_s": [0, 1]})", "data.epoch_s", "data.events is not set"},
      {connectivity_keys, R"("data": {"step_s": 1})", "data.step_s", "data.window_s is not set"},
      {connectivity_keys, R"("data": {"max_samples": 2})", "data.max_samples", "each recording is one sample"},
      {connectivity_keys, R"("group_models": false, "latencies_ms": 100)", "latencies_ms",
       R"("group_models" is false)"},
      {connectivity_keys, R"("jackknife": true, "anova": false, "split_by": "subject")", "jackknife",
       "no group has more than one"},
      {classification_keys, R"("readout": {"bins": 4, "method": "desnn"})", "readout.bins",
       R"(readout.method is "desnn")"},
      {classification_keys, R"("readout": {"c": 0.7})", "readout.c", R"(readout.recall is "knn")"},
      {classification_keys, R"("search": {"method": "random"})", "search.method", R"(the analysis has no "sweep")"},
      {classification_keys, R"("search": {"trials": 5}, "sweep": {"readout.k": [1, 3]})", "search.trials",
       R"(search.method is "grid")"},
      {classification_keys, R"("readout": {"method": "linear"}, "sweep": {"readout.k": [3, 1]})", "sweep.readout.k",
       R"(readout.method is "linear")"}};
  for (const auto& [type_keys, keys, key, cause] : cases) {
    write_analysis(type_keys, keys);
    EXPECT_THAT(run_plan(key.starts_with("data.") ? 2 : 0),
                HasSubstr(fmt::format("analyses.a.{}: has no effect, because {}", key, cause)));
  }
}

TEST_F(UnusedKeys, AcceptsDefaultValuesAndKeysUsedBySweepPoint) {
  write_analysis(
      connectivity_keys,
      R"("readout": {"k": 3}, "data": {"hold_steps": 8, "band_filter": "fft"}, "encoder": {"window_steps": 8})");
  EXPECT_THAT(run_plan(0), testing::Not(HasSubstr("has no effect")));
  write_analysis(classification_keys,
                 R"("readout": {"k": 1, "bins": 2}, "sweep": {"readout.method": ["desnn", "linear"]})");
  EXPECT_THAT(run_plan(0), testing::Not(HasSubstr("has no effect")));
  write_analysis(connectivity_keys, R"("data": {"step_s": 0.5}, "sweep": {"data.window_s": [0.5, 1]})");
  EXPECT_THAT(run_plan(0), testing::Not(HasSubstr("has no effect")));
}

TEST_F(UnusedKeys, TopLevelKeyMustBeUsedByAtLeastOneAnalysis) {
  write_analysis(connectivity_keys, R"("within": "time")", R"("readout": {"k": 1},)");
  EXPECT_THAT(run_plan(0), HasSubstr("study.json:1: readout.k: has no effect"));
  write_analyses(
      fmt::format(R"("a": {{{}}}, "b": {{{}, "data": {{"window_s": 1}}}})", connectivity_keys, classification_keys),
      R"("readout": {"k": 1},)");
  EXPECT_THAT(run_plan(0, {"--set", "data.step_s=0.5"}), testing::Not(HasSubstr("has no effect")));
}

TEST_F(UnusedKeys, OverrideMayDisableFileKeysButMustTakeEffect) {
  write_analysis(classification_keys,
                 R"("readout": {"k": 1}, "sweep": {"cube.threshold": [0.4, 0.6], "readout.mod": [0.5, 0.9]})");
  EXPECT_THAT(run_plan(0, {"--set", "analyses.a.readout.method=linear"}), testing::Not(HasSubstr("has no effect")));
  EXPECT_THAT(run_plan(2, {"--set", "readout.k=5"}),
              HasSubstr("--set readout.k: has no effect, because analyses.a.readout.k replaces it"));
  EXPECT_THAT(run_plan(2, {"--set", "cube.threshold=0.3"}), HasSubstr("because analyses.a.sweep replaces it"));
  EXPECT_THAT(run_plan(0, {"--set", "readout.bins=2"}), HasSubstr(R"(because readout.method is "desnn")"));
  EXPECT_THAT(run_plan(2, {"--set", R"(encoder={"alpha":1,"alpha":2})"}), HasSubstr(R"(has the key "alpha" twice)"));
}

TEST_F(UnusedKeys, StoredResolvedStudyIsValidInput) {
  write_analyses(fmt::format(R"("a": {{{}}}, "b": {{{}}})", connectivity_keys, classification_keys),
                 R"("validation": {"permutations": 0},)");
  run_study();
  auto resolved_json = run_query("select replace(replace(resolved, '\"', '~'), ',', '^') from revision_settings");
  std::ranges::replace(resolved_json, '~', '"');
  std::ranges::replace(resolved_json, '^', ',');
  write_input("study.json", resolved_json);
  EXPECT_THAT(run_plan(0), testing::Not(HasSubstr("has no effect")));
}

}  // namespace
}  // namespace spikestudy
