#include "studies/command_line_fixture.hpp"

namespace spikestudy {
namespace {

class UnusedInput : public CommandLineFixture {
 protected:
  UnusedInput() {
    write_input("a.edf", make_edf(labels, make_sine_waves(4, 400, 1)));
    write_input("b.edf", make_edf(labels, make_sine_waves(4, 400, 2)));
    write_study("", R"("exclude": {"use": "no"},)");
  }
};

TEST_F(UnusedInput, IgnoresErrorsInExcludedRows) {
  write_input("manifest.csv",
              "file,subject,use,condition,score\na.edf,A,yes,rest,1\nb.edf,B,yes,rest,2\n"
              ",C,no,rest,3\nabsent.edf,,no,,x\na.edf,a,no,Rest,4\n");
  write_study("", R"("exclude": {"use": "no"}, "within": "condition", "correlate": "score",)");
  run_plan(0);
  write_study();
  EXPECT_THAT(run_plan(2),
              testing::AllOf(HasSubstr("line 4, column \"file\": is empty"),
                             HasSubstr("line 5, column \"subject\": is empty"), HasSubstr(R"("a" differs from "A")")));
}

TEST_F(UnusedInput, RejectsInvalidColumnOnlyIfAnalysisUsesIt) {
  write_input("manifest.csv",
              "file,subject,hand,note,note,,group,age\na.edf,A,left,x,y,z,g1,20\nb.edf,A,Left,x,y,z,g2,old\n");
  write_study();
  run_plan(0);
  const std::vector<std::pair<std::string, std::string>> messages_by_key{
      {R"("within": "hand",)", R"("Left" differs from "left")"},
      {R"("where": {"hand": "left"},)", R"("Left" differs from "left")"},
      {R"("within": "note",)", R"(two columns named "note")"},
      {R"("split_by": "group",)", R"(subject "A" has group "g2" in this row)"},
      {R"("correlate": "age",)", R"(line 3, column "age")"}};
  for (const auto& [key, message] : messages_by_key) {
    write_study("", key);
    EXPECT_THAT(run_plan(2), HasSubstr(message)) << key;
  }
}

TEST_F(UnusedInput, AcceptsUnusedColumnWithInvalidEncodingOrNoName) {
  write_study();
  write_input("manifest.csv", "file,subject,city,mask,\na.edf,A,K\xF6ln,yes,first visit\nb.edf,B,Bonn,no,tired\n");
  run_plan(0);
  write_study("", R"("between": "city",)");
  EXPECT_THAT(run_plan(2), HasSubstr("line 2: is not UTF-8"));
  write_input("manifest.csv", "file,subject,\na.edf,A,\nb.edf,B,tired\n");
  write_study();
  run_plan(0);
}

TEST_F(UnusedInput, ValidatesStatusOnlyOfUsedChannels) {
  write_input("manifest.csv", "file,subject,channel_table\na.edf,A,channels.tsv\n");
  write_input("channels.tsv", "name\tstatus\nF3\tnoisy\nECG\tunknown\n");
  write_study();
  EXPECT_THAT(run_plan(2), HasSubstr("channels.tsv, line 2, column \"status\": must be good, bad or n/a"));
  run_plan(0, {"--set", "data.exclude_channels=F3"});
}

TEST_F(UnusedInput, ChannelsAndEventsMayOccurOnlyInExcludedRecordings) {
  write_input("b.edf", make_edf({"F3", "F4", "P7", "Cz"}, make_sine_waves(4, 400, 2)));
  write_input("a.tsv", "onset\ttrial_type\n1\tgo\n2\tstop\n");
  write_input("b.tsv", "onset\ttrial_type\n1\tgo2\n2\trare\n");
  write_input("manifest.csv", "file,subject,use,events\na.edf,A,yes,a.tsv\nb.edf,B,no,b.tsv\n");
  write_study(
      R"("exclude_channels": "Cz", "events": {"go": ["go", "go2"], "stop": "stop", "rare": "rare"}, "epoch_s": [0, 1],)",
      R"("exclude": {"use": "no"}, "within": "event",)");
  EXPECT_THAT(run_plan(2, {"--set", "data.exclude_channels=Pz"}), HasSubstr("no recording has a channel \"Pz\""));
  EXPECT_THAT(run_plan(2, {"--set", "data.events.rare=rear"}), HasSubstr("\"rear\""));
  run_study();
  EXPECT_EQ(run_query("select event, kept from sample_counts order by 1"), "go,1\nstop,1\n");
}

}  // namespace
}  // namespace spikestudy
