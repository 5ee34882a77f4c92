// Renaming channels, and options that do not apply to a file. All recordings are synthetic.

#include <nlohmann/json.hpp>

#include "file_builders.hpp"
#include "recording_fixture.hpp"
#include "support/process.hpp"

namespace spikestudy {
namespace {

class Options : public RecordingTest {
 protected:
  Options() {
    const auto raw_values = make_sine_waves(2, 400);
    file = directory.create_file(
        "r.bdf",
        EdfBuilder{.signals = {{"A1", raw_values[0]}, {"A2", raw_values[1]}, {"Status", std::vector<int>(400)}},
                   .value_bytes = 3}
            .build_bytes());
  }

  std::vector<std::string> list_unused_keys() const {
    std::vector<std::string> keys;
    for (const auto& option : read_layout().unused_options) keys.push_back(option.location);
    return keys;
  }

  test::ProcessResult plan_study(const std::string& manifest, const std::string& data_keys) const {
    directory.create_file("manifest.csv", manifest);
    return test::run_program({"plan", directory.create_file("study.json", R"({"data": {"manifest": "manifest.csv", )" +
                                                                              data_keys + R"(}, "analyses":
          {"a": {"type": "connectivity", "anova": false, "group_models": false}}})")});
  }
};

TEST_F(Options, ChannelsAreRenamedInEveryFormat) {
  const auto raw_values = make_sine_waves(2, 200);
  directory.create_file("r.eeg", encode_channels<std::int16_t>(raw_values));
  EeglabBuilder{{"A1", "A2"}, raw_values}.write(directory / "r.set");
  for (const auto& path :
       {file, directory.create_file("r.vhdr", BrainVisionBuilder{.channels = {"A1", "A2"}}.build_header()),
        directory.create_file("r.cnt", NeuroscanBuilder{{"A1", "A2"}, raw_values}.build_bytes()), directory / "r.set",
        directory.create_file("r.csv", "sample,A1,A2\n0,1,2\n")}) {
    const auto renamed_channels = describe_recording(path, {.rate_hz = 1, .channel_names = {"Fz", "Cz"}}).channels;
    EXPECT_EQ(renamed_channels[0].label + renamed_channels[1].label + renamed_channels[1].stored_label, "FzCzA2")
        << path;
    const auto mapped_channels = describe_recording(path, {.rate_hz = 1, .rename_channels = {{"A2", "Pz"}}}).channels;
    EXPECT_EQ(mapped_channels[0].label + mapped_channels[1].label, "A1Pz") << path;
  }
}

TEST_F(Options, OnlyRenameChannelsSwapsLabels) {
  options.channel_names = {"A2", "A1"};
  EXPECT_THAT(read_labels(), ElementsAre("A1", "A2", "Status"));
  EXPECT_THAT(list_unused_keys(), ElementsAre("channel_names"));
  options = {.rename_channels = {{"A1", "A2"}, {"A2", "A1"}}};
  EXPECT_THAT(read_labels(), ElementsAre("A2", "A1", "Status"));
  options.rename_channels.pop_back();
  EXPECT_THAT(get_layout_error(), HasSubstr("gives two channels the label \"A2\""));
}

TEST_F(Options, OptionsWithoutEffectAreListed) {
  options = {.rate_hz = 200};
  EXPECT_THAT(list_unused_keys(), IsEmpty());
  options = {128, {"Cz"}, "mask.nii", "utf-8", 16, "", {{"B1", "Cz"}}, "DC1"};
  EXPECT_THAT(list_unused_keys(),
              testing::UnorderedElementsAre("rate_hz", "channel_names", "mask", "encoding", "sample_bits",
                                            "rename_channels.B1", "trigger_channel"));
}

TEST_F(Options, InspectRenamesChannelsAndRejectsUnusedOptions) {
  const auto rename_result = test::run_program({"inspect", file, "--format", "json", "--rename-channels", "A1=Fp1"});
  EXPECT_EQ(nlohmann::json::parse(rename_result.stdout_text)["channels"][0]["name"], "Fp1");
  const auto rate_result = test::run_program({"inspect", file, "--rate-hz", "128"});
  EXPECT_EQ(rate_result.exit_code, 2);
  EXPECT_THAT(rate_result.stderr_text, HasSubstr("r.bdf: states a sampling rate of 200 Hz, but rate_hz is 128"));
}

TEST_F(Options, EachOptionMustApplyToSomeRecording) {
  const std::string keys = R"("channel_names": ["Fz", "Cz"], "rate_hz": 100, "resample_hz": 100)";
  EXPECT_THAT(plan_study("file,subject\nr.bdf,1\n", keys).stderr_text,
              HasSubstr("data.rate_hz: applies to no recording"));
  std::string text;
  for (int t = 0; t < 200; ++t) text += fmt::format("{},{}\n", t * 7 % 41, t * 11 % 43);
  directory.create_file("r.csv", text);
  const auto result = plan_study("file,subject\nr.bdf,1\nr.csv,2\n", keys);
  EXPECT_EQ(result.exit_code, 0) << result.stderr_text;
}

TEST_F(Options, InitWritesRenameChannels) {
  const auto result = test::run_program({"init", directory.get_path(), "--output", directory / "out",
                                         "--rename-channels", "A1=Fz", "--rename-channels", "A2=Cz"});
  ASSERT_EQ(result.exit_code, 0) << result.stderr_text;
  EXPECT_THAT(read_file(directory / "out/study.json"), HasSubstr(R"("rename_channels": {"A1": "Fz", "A2": "Cz"})"));
}

TEST_F(Options, BadChannelStatusPersistsAfterRenaming) {
  directory.create_file("channels.tsv", "name\tstatus\nA1\tgood\nA2\tbad\n");
  const auto result =
      plan_study("file,subject,channel_table\nr.bdf,1,channels.tsv\n", R"("channel_names": ["Fz", "Cz"])");
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_THAT(result.stderr_text, testing::AllOf(HasSubstr("channels.tsv, line 3"), HasSubstr("Cz")));
}

}  // namespace
}  // namespace spikestudy
