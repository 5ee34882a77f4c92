#include "file_builders.hpp"
#include "recording_fixture.hpp"

namespace spikestudy {
namespace {

class BrainVision : public RecordingTest {
 protected:
  void write_recording(const BrainVisionBuilder& builder, const std::string& data) {
    file = directory.create_file("r.vhdr", builder.build_header());
    directory.create_file("r.eeg", data);
  }
  void expect_default_values() {
    EXPECT_EQ(read_values(0), (Values{0.5, -1, 1.5}));
    EXPECT_EQ(read_values(1), (Values{2, 2.5, -3}));
  }

  const RawChannels raw_values{{1, -2, 3}, {4, 5, -6}};
  const std::string multiplexed_bytes = encode_channels<std::int16_t>(raw_values);
};

TEST_F(BrainVision, ReadsEachDataTypeAndOrientation) {
  write_recording({}, multiplexed_bytes);
  expect_default_values();
  EXPECT_EQ(read_layout().channels[1].rate_hz, 100);
  write_recording({.extra_sections = "[Binary Infos]\nBinaryFormat=INT_32"}, encode_channels<std::int32_t>(raw_values));
  expect_default_values();
  write_recording({"DataFile=r.eeg\nDataOrientation=VECTORIZED", "[Binary Infos]\nBinaryFormat=IEEE_FLOAT_32"},
                  encode_channels<float>(raw_values, 3));
  expect_default_values();
  auto swapped_bytes = multiplexed_bytes;
  for (std::size_t i = 0; i < swapped_bytes.size(); i += 2) std::swap(swapped_bytes[i], swapped_bytes[i + 1]);
  write_recording({.extra_sections = "[Binary Infos]\nBinaryFormat=INT_16\nUseBigEndianOrder=YES"}, swapped_bytes);
  expect_default_values();
}

TEST_F(BrainVision, ReadsTextExportsInDatFiles) {
  directory.create_file("r.dat", "Cz 1 -2,0  3\r\nPz 4 5 -6\r\n");
  write_recording({"DataFile=r.dat\nDataFormat=ASCII\nDataOrientation=VECTORIZED", "[ASCII Infos]\nSkipColumns=1"}, "");
  expect_default_values();
  directory.create_file("r.dat", "Cz Pz\n1 4\n-2\t5\n3 -6");
  write_recording({"DataFile=$b.dat\nDataFormat=ASCII", "[ASCII Infos]\nSkipLines=1"}, "");
  expect_default_values();
  directory.create_file("r.dat", "Cz Pz\n1 4\n-2\n");
  EXPECT_THAT(get_layout_error(), HasSubstr("r.dat, line 3: has 1 values"));
}

TEST_F(BrainVision, DecodesCodePageAndConvertsVoltages) {
  write_recording({.common_entries = "DataFile=r.eeg", .channels = {"St\xE4rke\\1 links,,0.5,\xB5V", "Pz,,0.0005,mV"}},
                  multiplexed_bytes);
  EXPECT_THAT(read_labels(), ElementsAre("Stärke, links", "Pz"));
  expect_default_values();
  write_recording({.channels = {"Cz", "GSR,,2,µS"}}, multiplexed_bytes);
  EXPECT_EQ(read_values(0), (Values{1, -2, 3}));
  EXPECT_EQ(read_layout().channels[0].unit, "uV");
  EXPECT_EQ(read_layout().channels[1].unit, "µS");
}

TEST_F(BrainVision, AcceptsByteOrderMarkMixedCaseAndRoundedInterval) {
  write_recording({}, multiplexed_bytes);
  directory.create_file(
      "r.vhdr",
      "\xEF\xBB\xBF[common infos]\ndatafile=C:\\lab\\r.eeg\nnumberofchannels=2\nsamplinginterval=3333.333\n"
      "[BINARY INFOS]\nbinaryformat=int_16\n[Channel infos]\nch2=Pz,,0.5\nch1=Cz,,0.5");
  expect_default_values();
  EXPECT_EQ(read_layout().channels[0].rate_hz, 300);
}

TEST_F(BrainVision, MarkerPositionsAreOneBasedAndNewSegmentsAreBreaks) {
  write_recording({"DataFile=r.eeg\nMarkerFile=r.vmrk"}, multiplexed_bytes);
  EXPECT_THAT(get_layout_error(), HasSubstr("references the file \"r.vmrk\""));
  directory.create_file("r.vmrk",
                        "[Marker Infos]\nMk1=New Segment,,1,1,0\nMk2=Stimulus,S  7,2,1,0\nMk3=New Segment,,3,1,0\n");
  EXPECT_THAT(read_layout().annotations,
              ElementsAre(Annotation{0.01, 0.01, "Stimulus/S  7"}, Annotation{0.02, 0.01, "New Segment/"}));
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(0.02));
  directory.create_file("r.vmrk", "[Marker Infos]\nMk1=Stimulus,S  7,soon\n");
  EXPECT_THAT(get_layout_error(), HasSubstr("r.vmrk, line 2: \"soon\" is not a count"));
}

TEST_F(BrainVision, RejectsInconsistentHeaderOrData) {
  write_recording({}, multiplexed_bytes.substr(1));
  EXPECT_THAT(get_layout_error(), HasSubstr("r.eeg: is truncated"));
  write_recording({"DataFile=r.eeg\nDataPoints=999999999999"}, multiplexed_bytes);
  EXPECT_THAT(get_layout_error(), HasSubstr("3 time points where the header has 999999999999"));
  write_recording({"DataFile=r.eeg\nDataType=FREQUENCYDOMAIN"}, multiplexed_bytes);
  EXPECT_THAT(get_layout_error(), HasSubstr("only TIMEDOMAIN can be read"));
  write_recording({.channels = {"Cz,,half", "Pz"}}, multiplexed_bytes);
  EXPECT_THAT(get_layout_error(), HasSubstr("\"half\" is not a valid resolution"));
  write_recording({.interval_us = "0"}, multiplexed_bytes);
  EXPECT_THAT(get_layout_error(), HasSubstr("r.vhdr, line 9: is not a valid sampling interval"));
  directory.create_file("r.vhdr", "[Common Infos]\nSamplingInterval=1\nNumberOfChannels=2000000000");
  EXPECT_THAT(get_layout_error(), HasSubstr("the limit is 100000"));
}

}  // namespace
}  // namespace spikestudy
