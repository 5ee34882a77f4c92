#include "studies/command_line_fixture.hpp"

namespace spikestudy {
namespace {

class Checks : public CommandLineFixture {
 protected:
  Checks() {
    write_input("a.edf", make_edf(labels, make_sine_waves(4, 400, 1)));
    write_input("b.edf", make_edf(labels, make_sine_waves(4, 400, 2)));
    write_input("manifest.csv", "file,subject\na.edf,A\nb.edf,B\n");
    write_study();
  }

  static RawChannels make_values_with_flat_channel(std::size_t channel, unsigned seed) {
    auto values = make_sine_waves(4, 400, seed);
    std::ranges::fill(values[channel], 0);
    return values;
  }
};

TEST_F(Checks, BadChannelsAreReportedTogetherOrDroppedWithANote) {
  write_input("a.edf", make_edf(labels, make_values_with_flat_channel(0, 1)));
  write_input("b.csv", make_csv(labels, make_sine_waves(4, 400, 2)) + "1,NaN,2,3\n");
  write_input("manifest.csv", "file,subject\na.edf,A\nb.csv,B\n");
  write_study(R"("rate_hz": 100,)");
  const auto error_output = run_plan(2);
  EXPECT_THAT(error_output, HasSubstr("a.edf: channel \"F3\" is flat"));
  EXPECT_THAT(error_output, HasSubstr("b.csv, line 402, channel \"F4\": is missing"));
  EXPECT_THAT(error_output, HasSubstr("data.bad_channels"));
  run_plan(0, {"--set", "data.exclude_channels=[\"F3\"]", "--set", "data.to_s=4"});

  write_study(R"("rate_hz": 100, "bad_channels": "drop",)");
  run_study();
  EXPECT_EQ(run_query("select distinct channel from channel_weights order by 1"), "P7\nP8\n");
  EXPECT_THAT(run_query("select note from notes"),
              HasSubstr("F3 (flat in subject A), F4 (non-finite values in subject B)"));
}

TEST_F(Checks, ReportsFileNameOfInvalidEventsTable) {
  write_input("manifest.csv", "file,subject,events\na.edf,A,events.tsv\nb.edf,B,events.tsv\n");
  write_study(R"("events": ["go"], "epoch_s": [0, 1],)");
  for (const std::string content : {"", "onset\ttrial_type\n", "onset\ttrial_type\nsoon\tgo\n"}) {
    write_input("events.tsv", content);
    EXPECT_THAT(run_plan(2), HasSubstr("events.tsv"));
  }
}

TEST_F(Checks, DoesNotRecordSkippedHighPassFilter) {
  write_study(R"("kind": "erp",)");
  EXPECT_THAT(run_plan(0), HasSubstr("2 of 2 continuous segments last under 10 s"));
  EXPECT_THAT(run_plan(0), HasSubstr("the mean of their first 0.05 s was subtracted"));
  EXPECT_THAT(run_plan(0, {"--set", "data.onset_s=0.2"}), Not(HasSubstr("was subtracted")));
  EXPECT_THAT(run_plan(0, {"--set", "data.filter_hz=[0.25,30]"}), Not(HasSubstr("high-pass")));
  run_study();
  EXPECT_EQ(run_query("select filter_low_hz, filter_high_hz from preprocessing"), "0,30\n");
}

TEST_F(Checks, RereferencingReportsFlatChannelsButRestoresTheAmplifierReference) {
  write_study(R"("reference": "average",)");
  write_input("a.edf", make_edf(labels, make_values_with_flat_channel(1, 1)));
  EXPECT_THAT(run_plan(2), HasSubstr("channel \"F4\" is flat"));
  write_input("b.edf", make_edf(labels, make_values_with_flat_channel(1, 2)));
  EXPECT_THAT(run_plan(0), HasSubstr("F4 is flat in every recording"));
  EXPECT_THAT(run_plan(0, {"--set", "data.reference=P7"}),
              HasSubstr("the reference channel is 0 after re-referencing: P7"));
}

TEST_F(Checks, RejectsDifferingChannelsAndRatesUnlessConfigured) {
  write_input("b.edf", make_edf({"P8", "P7", "F4", "Cz"}, make_sine_waves(4, 400, 2)));
  EXPECT_THAT(run_plan(2), HasSubstr("(missing: F3; extra: Cz); set data.differing_channels"));
  write_input("b.edf", make_edf({"P8", "P7", "F4", "Cz"}, make_sine_waves(4, 800, 2), "0.5"));
  write_study(R"("differing_channels": "intersect",)");
  EXPECT_THAT(run_plan(2), HasSubstr("b.edf: has 200 Hz"));
  write_study(R"("differing_channels": "intersect", "resample_hz": 100,)");
  run_study();
  EXPECT_EQ(run_query("select distinct channel from channel_weights order by 1"), "F4\nP7\nP8\n");
  EXPECT_THAT(run_query("select note from notes"), HasSubstr("missing from some recordings: Cz, F3"));
  EXPECT_THAT(run_query("select note from notes"), HasSubstr("100, 200 Hz were all resampled to 100 Hz"));
}

TEST_F(Checks, RejectsADuplicateSignalInAnyFormat) {
  write_input("manifest.csv", "file,subject\na.edf,A\nb.edf,B\n./a.edf,A\n");
  EXPECT_THAT(run_plan(2), HasSubstr("has the same content as the file on line 2;"));
  auto values = make_sine_waves(4, 400, 1);
  write_input("copy.csv", make_csv(labels, values));
  write_input("manifest.csv", "file,subject\na.edf,A\ncopy.csv,B\n");
  write_study(R"("rate_hz": 100,)");
  EXPECT_THAT(run_plan(2), HasSubstr("same content as the file on line 2, of subject \"A\""));
  ++values[3].back();
  write_input("copy.csv", make_csv(labels, values));
  run_plan(0);
}

TEST_F(Checks, RejectsOneSubjectInTwoGroupsForEveryUseOfTheColumn) {
  write_input("manifest.csv", "file,subject,Group\na.edf,A,patient\nb.edf,A,control\n");
  for (const auto* analysis_keys :
       {R"("between": ["group"],)", R"("split_by": ["group"],)", R"("where": {"group": "control"},)"}) {
    write_study("", analysis_keys);
    EXPECT_THAT(run_plan(2), testing::AllOf(HasSubstr("manifest.csv, line 3"), HasSubstr("subject \"A\"")))
        << analysis_keys;
  }
  write_study("", R"("within": ["group"],)");
  run_plan(0);
}

TEST_F(Checks, EqualizesTrainingDurationAcrossConditions) {
  write_input("b.edf", make_edf(labels, make_sine_waves(4, 800, 2)));
  write_input("manifest.csv", "file,subject,condition\na.edf,A,task\nb.edf,A,rest\n");
  write_study(R"("window_s": 1,)", R"("within": ["condition"],)");
  run_study();
  EXPECT_EQ(run_query("select distinct condition, samples from model_weights order by 1"), "rest,4\ntask,4\n");
}

TEST_F(Checks, NonUtf8ManifestRequiresDataEncoding) {
  write_input("manifest.csv", "file;subject\na.edf;J\xFCrgen\nb.edf;B\n");
  EXPECT_THAT(run_plan(2), HasSubstr("manifest.csv, line 2: is not UTF-8"));
  run_plan(0, {"--set", "data.encoding=windows-1252"});
}

TEST_F(Checks, RejectsSizesAboveTheLimits) {
  EXPECT_THAT(run_plan(2, {"--set", "cube.box=[100,100,100]"}), HasSubstr("has 1000000 neurons, and the limit is"));
  EXPECT_THAT(run_plan(2, {"--set", "seed=" + std::string(50000, '[') + std::string(50000, ']')}),
              HasSubstr("nested deeper than 32"));
  write_study(
      "",
      R"("sweep": {"cube.threshold": {"from": 0.1, "to": 1, "steps": 200}, "cube.leak": {"from": 0, "to": 0.1, "steps": 200}},)");
  EXPECT_THAT(run_plan(2), HasSubstr("the limit is 1e+04"));
  write_input("a.edf", make_edf({"F3"}, make_sine_waves(1, 2'100'000)));
  write_input("manifest.csv", "file,subject\na.edf,A\n");
  write_study(R"("window_s": 1, "step_s": 0.01,)");
  EXPECT_THAT(run_plan(2), HasSubstr("exceed the limit of 2000000 windows"));
  write_input("study.json", std::string(100000, '['));
  EXPECT_THAT(run_plan(2), HasSubstr("nested deeper than 32"));
}

}  // namespace
}  // namespace spikestudy
