// Bad spans and breaks, as each format marks them. All recordings are synthetic.

#include <fmt/format.h>

#include "file_builders.hpp"
#include "recording_fixture.hpp"
#include "spikestudy/readers/reader.hpp"

namespace spikestudy {
namespace {

class Marks : public RecordingTest {
 protected:
  /// Writes 10 s at 10 Hz, with `annotations` in the first record.
  void write_edf(const std::string& annotations, const std::string& name = "r.edf") {
    EdfBuilder builder{{{"Cz", make_sine_waves(1, 100)[0]}}, 10, "10", "1", "EDF+C"};
    for (int record = 0; record < 10; ++record) builder.annotations.push_back(fmt::format("+{}||$", record));
    builder.annotations[0] += annotations;
    file = directory.create_file(name, builder.build_bytes());
  }

  /// Writes 1 s at 100 Hz.
  void write_brainvision(const std::string& markers, const std::string& header_keys = "") {
    directory.create_file("r.eeg", encode_channels<std::int16_t>(make_sine_waves(2, 100)));
    directory.create_file("r.vmrk", "[Marker Infos]\n" + markers);
    file = directory.create_file(
        "r.vhdr", BrainVisionBuilder{"DataFile=r.eeg\nMarkerFile=r.vmrk\n" + header_keys}.build_header());
  }

  /// Writes ten annotated trials of 1 s at 50 Hz. `get_offset` returns the value to add at a time point of a trial.
  void write_trials(const std::function<int(int trial, int time_point)>& get_offset) {
    EdfBuilder builder{{}, 10, "10", "1", "EDF+C"};
    for (auto& values : make_sine_waves(4, 500, 1, 20)) {
      for (int t = 0; t < 500; ++t) values[t] += get_offset(t / 50, t % 50);
      builder.signals.push_back({"Cz", values});
    }
    for (int trial = 0; trial < 10; ++trial) builder.annotations.push_back(fmt::format("+{0}||$+{0}~1|S1|$", trial));
    file = directory.create_file("r.edf", builder.build_bytes());
  }
};

TEST_F(Marks, BadAnnotationsAreSortedMergedAndClipped) {
  write_edf("+8~5|bad|$+2~1|BAD_a|$+2.5~1|Bad b|$+5|BAD_c|$+6~1|good|$+20~1|BAD|$");
  EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{2, 3.5}, TimeSpan{5, 5.1}, TimeSpan{8, 10}));
  EXPECT_THAT(read_layout().breaks_s, IsEmpty());
}

TEST_F(Marks, SelectedConditionIsNotBadSpan) {
  write_edf("+1~1|bad|$+3~1|badminton|$+5~1|BAD_blink|$+7~1|feedback/bad|$");
  EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{1, 2}, TimeSpan{3, 4}, TimeSpan{5, 6}));
  events.names = {"bad", "badminton"};
  EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{5, 6}));
}

TEST_F(Marks, ConcatenationBoundariesAreBreaks) {
  write_edf("+5|BAD boundary|$+5|EDGE boundary|$+9~1|BAD_ACQ_SKIP|$+2~3|Boundary|$");
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(2, 5));
  EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{9, 10}));
}

TEST_F(Marks, MergesEventsTableMarksWithFileMarks) {
  write_edf("+1~1|BAD_a|$+3|boundary|$+4|tone|$");
  events.table = directory.create_file(
      "e.tsv", "onset\tduration\ttrial_type\tvalue\n5\t0\tface\t1\n6\t1\tbad_b\tn/a\n8\t40\tn/a\tboundary\n");
  EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{1, 2}, TimeSpan{6, 7}));
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(3, 8));
  EXPECT_EQ(read_layout().annotations.front(), (Annotation{5, 0, "face"}));
}

TEST_F(Marks, ConvertsTableOnsetsAcrossRecordGaps) {
  for (const auto* kind : {"EDF+D", "EDF+C"}) {
    file = directory.create_file(
        "r.edf", EdfBuilder{{{}}, 4, "4", "1", kind, {"+0||$", "+1||$", "+10||$", "+11||$"}}.build_bytes());
    events = {directory.create_file("e.tsv", "onset\tduration\ttrial_type\n9.5\t1\ta\n11\t0\ta\n"), {"a"}, false};
    EXPECT_THAT(read_layout().breaks_s, ElementsAre(2));
    EXPECT_THAT(read_layout().annotations, ElementsAre(Annotation{3, 0, "a"}));
    EXPECT_THAT(read_layout().notes, ElementsAre(HasSubstr("1 of the selected events fall into gaps")));
  }
}

TEST_F(Marks, BrainVisionMarkersGiveBadSpansAndBreaks) {
  write_brainvision(
      "Mk1=Bad Interval,Userdefined,1,10,0\nMk2=Bad Interval,,21,10,2\nMk3=Comment,BAD_blink,41,5,0\n"
      "Mk4=DC Correction,,61,1,0\nMk5=New Segment,,71,1,0\nMk6=Comment,BAD boundary,81,1,0\n");
  EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{0, 0.1}, TimeSpan{0.2, 0.3}, TimeSpan{0.4, 0.45}));
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(0.6, 0.7, 0.8));
}

TEST_F(Marks, BrainVisionSegmentsAreEpochs) {
  write_brainvision("Mk1=Time 0,,6,1,0\n", "SegmentationType=MARKERBASED\nSegmentDataPoints=25");
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(0.25, 0.5, 0.75));
  EXPECT_EQ(read_layout().epochs.value().from_s, -0.05);
}

TEST_F(Marks, EeglabBadEventsAndRejectedEpochsAreBadSpans) {
  for (const auto version : {MAT_FT_MAT5, MAT_FT_MAT73}) {
    EeglabBuilder{.values = make_sine_waves(2, 40),
                  .trial_count = 4,
                  .events = {{"BAD_x", 4}},
                  .version = version,
                  .rejection_flags = {0, 0, 1, 0}}
        .write(file = directory / "r.set");
    EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{0.03, 0.04}, TimeSpan{0.2, 0.3}));
  }
}

TEST_F(Marks, NeuroscanRejectedBlocksAreBadSpans) {
  const NeuroscanBuilder builder{.values = make_sine_waves(2, 200),
                                 .events = {{0, 11, 0xD0}, {0, 51, 0xC0}, {0, 101, 0xD0}, {0, 151, 0xC0}}};
  file = directory.create_file("r.cnt", builder.build_bytes());
  EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{0.5, 1}, TimeSpan{1.5, 2}));
}

TEST_F(Marks, BiosemiStatusBitsGiveBadSpansAndBreaks) {
  const auto write_status = [&](std::vector<int> status) {
    file = directory.create_file(
        "r.bdf",
        EdfBuilder{.signals = {{"Cz", make_sine_waves(1, 8)[0]}, {"Status", std::move(status)}}, .value_bytes = 3}
            .build_bytes());
  };
  write_status({0x1D0000, 0x1C0000, 0x0C0000, 0x0C0000, 0x1C0000, 0x1C0000, 0x1D0000, 0x1D0000});
  EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{0.5, 1}));
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(1.5));
  write_status({0, 0, 1, 0, -1, 0, 0, 0});  // Not written by an amplifier.
  EXPECT_THAT(read_layout().bad_spans, IsEmpty());
  EXPECT_THAT(read_layout().breaks_s, IsEmpty());
}

TEST_F(Marks, AppliesSidecarRecordingType) {
  write_edf("", "sub-01_task-a_eeg.edf");
  for (const auto* length : {"2.5", "2.4"}) {
    directory.create_file("sub-01_task-a_eeg.json",
                          fmt::format(R"({{"RecordingType": "epoched", "EpochLength": {}}})", length));
    EXPECT_THAT(read_layout().breaks_s, ElementsAre(2.5, 5, 7.5));
  }
  directory.create_file("sub-01_task-a_eeg.json", R"({"RecordingType": "epoched"})");
  EXPECT_THAT(get_layout_error(), HasSubstr("add the EpochLength"));
  directory.create_file("sub-01_task-a_eeg.json", R"({"RecordingType": "discontinuous"})");
  EXPECT_THAT(get_layout_error(), HasSubstr("nothing marks where the signal is interrupted"));
  events.table = directory.create_file("e.tsv", "onset\ttrial_type\n4\tboundary\n");
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(4));
}

TEST_F(Marks, DetectsConcatenatedTrialsFromSignalJumps) {
  write_trials([](int trial, int /*time_point*/) { return trial * trial * 370 % 1100; });
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
  EXPECT_EQ(read_layout().epochs.value().time_point_count, 50);
  directory.create_file("r.json", R"({"RecordingType": "continuous"})");
  EXPECT_THAT(read_layout().breaks_s, IsEmpty());
}

TEST_F(Marks, ContiguousEventsOnContinuousSignalAddNoBreaks) {
  write_trials([](int /*trial*/, int /*time_point*/) { return 0; });
  EXPECT_THAT(read_layout().breaks_s, IsEmpty());
  write_trials([](int /*trial*/, int time_point) { return time_point < 10 ? 500 : 0; });  // A stimulus artefact.
  EXPECT_THAT(read_layout().breaks_s, IsEmpty());
}

TEST_F(Marks, IgnoresChannelFaultsInBadSpans) {
  std::string text = "Cz,Pz,Fz\n";
  for (int t = 0; t < 40; ++t) text += t == 15 ? "NaN,1,9\n" : fmt::format("{0},{0},5\n", t % 7);
  RecordingReader reader(directory.create_file("r.csv", text), {.rate_hz = 10});
  reader.read_layout({directory.create_file("e.tsv", "onset\tduration\ttrial_type\n1\t1\tBAD_nan\n")});
  const auto faults = reader.find_faults();
  ASSERT_EQ(faults.size(), 1);
  EXPECT_EQ(faults[0].diagnostic.message, "channel \"Fz\" is flat; correct the recording");
}

TEST(PublishedMarks, OnlyTheConcatenatedTrialsHaveBreaks) {
  REQUIRE_REFERENCE();
  for (const std::string name : {"uci_erp/trials", "adhd", "eegmat", "eegmmidb", "motor_imagery", "oddball_muse"}) {
    for (const auto& entry : std::filesystem::directory_iterator(*test::find_reference_directory() / "data" / name)) {
      if (entry.path().extension() != ".edf") continue;
      const auto layout = describe_recording(entry.path(), {});
      EXPECT_EQ(layout.breaks_s.size(), name == "uci_erp/trials" ? 19 : 0) << entry.path();
      EXPECT_THAT(layout.bad_spans, IsEmpty()) << entry.path();
    }
  }
}

}  // namespace
}  // namespace spikestudy
