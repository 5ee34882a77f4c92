#include <fmt/format.h>

#include "recording_fixture.hpp"

namespace spikestudy {
namespace {

class CsvRecording : public RecordingTest {
 protected:
  CsvRecording() { options.rate_hz = 250; }
  void write_recording(std::string_view text) { file = directory.create_file("r.CSV", text); }
};

TEST_F(CsvRecording, ExcludesTimeIndexAndTextColumns) {
  for (const auto* text : {"Cz,T7\n1.5,2\n3,-4\n", "Time (s);Cz;T7\n0;1,5;2\n0,004;3;-4\n", ",Cz,T7\n0,1.5,2\n1,3,-4\n",
                           "Export\n\nsample\tCz\tT7\ttime_ms\n1\t1.5\t2\t0\n\n2\t3\t-4\t4\n\t\t\n",
                           "Cz,marker,T7\n1.5,,2\n3,blink,-4\n"}) {
    SCOPED_TRACE(text);
    write_recording(text);
    EXPECT_THAT(read_labels(), ElementsAre("Cz", "T7"));
    EXPECT_THAT(read_values(0), ElementsAre(1.5, 3));
    EXPECT_THAT(read_values(1), ElementsAre(2, -4));
  }
  EXPECT_EQ(read_layout().channels[0].rate_hz, 250);
  EXPECT_EQ(read_layout().channels[0].time_point_count, 2);
}

TEST_F(CsvRecording, ReadsFirstRowAsDataWithoutHeader) {
  write_recording("4000.5,7\n4001,8\n");
  EXPECT_THAT(read_labels(), ElementsAre("1", "2"));
  options.channel_names = {"AF3", "F7"};
  EXPECT_THAT(read_labels(), ElementsAre("AF3", "F7"));
  EXPECT_THAT(read_values(0), ElementsAre(4000.5, 4001));
  options.channel_names = {"AF3"};
  EXPECT_THAT(get_layout_error(), HasSubstr("has 2 columns of values and no header, but channel_names has 1"));
}

TEST_F(CsvRecording, TreatsUnnamedUniformlyIncreasingColumnAsTime) {
  std::string text;
  for (int t = 0; t < 10; ++t) text += fmt::format("{},{}\n", t * 0.004, t % 3);
  write_recording(text);
  options.channel_names = {"Cz"};
  EXPECT_THAT(read_labels(), ElementsAre("Cz"));
  EXPECT_THAT(read_values(0), ElementsAre(0, 1, 2, 0, 1, 2, 0, 1, 2, 0));
}

TEST_F(CsvRecording, TreatsRowOfColumnIndicesAsHeader) {
  write_recording("0,1,2\n5.5,6,9\n");
  EXPECT_THAT(read_values(0), ElementsAre(5.5));
  options.channel_names = {"Fz", "Cz", "Pz"};
  EXPECT_THAT(read_labels(), ElementsAre("Fz", "Cz", "Pz"));
  EXPECT_THAT(read_values(2), ElementsAre(9));
}

TEST_F(CsvRecording, RejectsInvalidValueOnlyInSelectedChannel) {
  write_recording("Cz,Pz\n1,2\n3,NaN\n");
  EXPECT_THAT(read_values(0), ElementsAre(1, 3));
  EXPECT_THAT(get_read_error(1), HasSubstr("r.CSV, line 3, channel \"Pz\": is missing"));
}

TEST_F(CsvRecording, RejectsInconsistentOrUnknownTimeAxis) {
  write_recording("time,Cz\n0,1\n0.002,2\n0.004,3\n");
  EXPECT_THAT(get_layout_error(), HasSubstr("does not fit a rate of 250 Hz"));
  write_recording("Cz,Pz\n1,2\n,\n3,4\n");
  EXPECT_THAT(get_layout_error(), HasSubstr("line 4: follows a row of empty cells"));
  write_recording("Cz\n1\n\"\"\n3\n");
  EXPECT_THAT(get_layout_error(), HasSubstr("line 4: follows a row of empty cells"));
  write_recording("Cz,Pz\n1,2\n");
  options.rate_hz.reset();
  EXPECT_THAT(get_layout_error(), HasSubstr("r.CSV: does not state its sampling rate"));
}

TEST_F(CsvRecording, RejectsFilesWithoutUsableColumns) {
  write_recording("Cz,Pz\n");
  EXPECT_THAT(get_layout_error(), HasSubstr("no values"));
  write_recording("Cz Pz\n1 2\n");
  EXPECT_THAT(get_layout_error(), HasSubstr("separate channels by"));
  write_recording("Cz\n1,5\n2,5\n");
  EXPECT_THAT(get_layout_error(), HasSubstr("line 2: has more cells than line 1"));
}

TEST_F(RecordingTest, ReportsMissingFileAndUnknownFormat) {
  file = directory / "absent.edf";
  EXPECT_THAT(get_layout_error(), HasSubstr("absent.edf: cannot be read"));
  file = directory.create_file("notes.doc", "text");
  EXPECT_THAT(get_layout_error(), HasSubstr("notes.doc: is not in a known format"));
}

TEST_F(CsvRecording, ReportsUnsupportedNumberFormatsAsChannelErrors) {
  for (const std::string number : {"4,329.5", "4.329,5", "\u221212.5", "(12.5)", "12.5-"}) {
    file = directory.create_file("a.tsv", fmt::format("F3\tF4\n1\t{0}\n2\t{0}\n", number));
    EXPECT_THAT(read_values(0), ElementsAre(1, 2));
    EXPECT_THAT(get_read_error(1),
                HasSubstr("a.tsv, line 2, channel \"F4\": \"" + number + "\" is not a finite number"));
  }
  file = directory.create_file("a.tsv",
                               "F3\tday\tdate\tmark\n1\t2024-01-02\t02.01.2024\t(1)\n2\t2024-01-02\t02.01.2024\tgo\n");
  EXPECT_THAT(read_labels(), ElementsAre("F3"));
}

}  // namespace
}  // namespace spikestudy
