#include <gmock/gmock.h>

#include "spikestudy/common/files.hpp"
#include "spikestudy/studies/study.hpp"
#include "studies/study_fixture.hpp"

namespace spikestudy::test {
namespace {

TEST(StudyErrors, MessageContainsKeyAndCause) {
  const StudyFixture fixture;
  const std::string classification_prefix = R"({"type": "classification", "target": "time", )";
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"type": "conectivity"})", "analyses.test.type: .*connectivity"},
      {R"({"type": "connectivity", "within": "tim"})", R"(analyses.test.within: .*did you mean "time")"},
      {R"({"type": "connectivity", "between": "time"})", "manifest.csv.*between-subjects factor"},
      {R"({"type": "connectivity", "where": {"group": "DD"}})", "analyses.test.where.group: .*DD"},
      {R"({"type": "connectivity", "bands": ["gamma"]})", "analyses.test.bands: .*not a standard band"},
      {R"({"type": "connectivity", "data": {"window_s": 9}})", "window_s"},
      {R"({"type": "connectivity", "latencies_ms": [5000]})", "latencies_ms: 5000 ms lies outside"},
      {R"({"type": "classification"})", "target: is required"},
      {R"({"type": "regression", "target": "group"})", "manifest.csv.*ND"},
      {classification_prefix + R"("where": {"time": "T1"}})", "nothing to predict"},
      {classification_prefix + R"("validation": {"folds": 7}})",
       R"(validation.folds: 7 folds require at least as many distinct values of "subject")"},
      {classification_prefix + R"("sweep": {"cube.treshold": [1]}})", R"(did you mean "threshold")"},
      {classification_prefix + R"("sweep": {"seed": [1, 2]}})", "sweep.seed: cannot be swept"},
      {classification_prefix + R"("sweep": {"cube.leak": {"from": 0, "to": 1}}})", R"(needs "steps")"},
      {classification_prefix + R"("sweep": {"readout.k": [1, 3]}, "validation": {"folds": 2}})",
       "at least three folds"},
      {classification_prefix + R"("target": "group"})", "study.json:2: analyses.test.target: was already given"},
      {R"({"type": "connectivity", "pairwise": [{"factor": "time", "factor": "site"}]})",
       "study.json:2: analyses.test.pairwise.factor: was already given"},
      {R"({"type": "connectivity", "target": "time"})", "target: applies only to classification and regression"},
      {classification_prefix + R"("within": "time"})", "within: applies only to connectivity"},
      {R"({"type": "connectivity", "within": "group", "between": "group", "anova": false})",
       R"(in both "within" and "between")"},
      {R"({"type": "connectivity", "between": "Group", "split_by": "group", "anova": false})",
       R"("group" and "Group" refer to the same)"},
      {R"({"type": "connectivity", "bands": {"x": [4.05, 4.1]}})", "bands.x: .*resolution is 0.25 Hz"},
      {R"({"type": "connectivity", "data": {"to_s": 0.02}})", "a sample of one time point"},
      {R"({"type": "connectivity", "data": {"channels": "F3", "reference": "average"}})",
       "reference: subtracts the only channel"},
      {R"({"type": "connectivity", "data": {"reject_uv": 1}})", "reject_uv: .*every sample would be rejected"},
      {classification_prefix + R"("sweep": {"encoder.scope": [null, "subject"]}})", "cannot be null in a sweep"},
      {classification_prefix + "}", "study.json:2: is not valid JSON"}};
  for (const auto& [analysis, expected_pattern] : cases) {
    EXPECT_THAT(fixture.get_planning_error(analysis), testing::ContainsRegex(expected_pattern)) << analysis;
  }
}

TEST(Reference, PageMatchesFieldDeclarations) {
  EXPECT_EQ(read_file(get_source_directory() / "docs/reference.md"), generate_study_reference())
      << "regenerate it with: spikestudy reference > docs/reference.md";
}

}  // namespace
}  // namespace spikestudy::test
