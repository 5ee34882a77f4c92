#include "spikestudy/readers/reader.hpp"

#include "file_builders.hpp"
#include "recording_fixture.hpp"
#include "spikestudy/readers/text_table.hpp"

namespace spikestudy {
namespace {

using Reader = RecordingTest;

TEST_F(Reader, PartialReadEqualsSliceOfFullRead) {
  const auto raw_values = make_sine_waves(3, 6000);
  directory.create_file("r.eeg", encode_channels<std::int16_t>(raw_values, 6000));
  directory.create_file("b.fdt", encode_channels<float>(raw_values));
  EeglabBuilder{{"a", "b", "c"}, raw_values, "b.fdt"}.write(directory / "b.set");
  for (const auto& path :
       {directory.create_file(
            "r.edf",
            EdfBuilder{{{"a", raw_values[0]}, {"b", raw_values[1]}, {"c", raw_values[2]}}, 20, "20"}.build_bytes()),
        directory.create_file(
            "long.edf",
            EdfBuilder{{{"a", raw_values[0]}, {"b", raw_values[1]}, {"c", raw_values[2]}}, 1, "1"}.build_bytes()),
        directory.create_file("r.vhdr",
                              BrainVisionBuilder{.common_entries = "DataFile=r.eeg\nDataOrientation=VECTORIZED",
                                                 .channels = {"a", "b", "c"}}
                                  .build_header()),
        directory.create_file(
            "r.cnt",
            NeuroscanBuilder{.labels = {"a", "b", "c"}, .values = raw_values, .block_length = 40}.build_bytes()),
        directory / "b.set"}) {
    RecordingReader reader(path, {});
    const std::array<std::size_t, 2> channel_indices{2, 0};
    const auto full_signal = reader.read(channel_indices);
    for (const auto& [first_time_point, time_point_count] : {std::pair(0, 1), {299, 2}, {17, 5900}, {5999, 1}}) {
      const auto partial_signal = reader.read(channel_indices, first_time_point, time_point_count);
      for (const std::size_t c : {0, 1})
        EXPECT_TRUE(std::ranges::equal(partial_signal.get_channel(c),
                                       full_signal.get_channel(c).subspan(first_time_point, time_point_count)))
            << path;
    }
    EXPECT_THAT(capture_input_error([&] { reader.read(channel_indices, 5999, 2); }), HasSubstr("fewer time points"));
  }
}

TEST_F(Reader, FindsFlatAndNonFiniteChannelsInTimeRange) {
  std::string text = "late,flat,broken\n";
  for (int t = 0; t < 300; ++t)
    text += fmt::format("{},5,{}\n", t == 299 ? 1 : 0, t == 250 ? "NaN" : std::to_string(t % 7));
  RecordingReader reader(directory.create_file("r.csv", text), {.rate_hz = 100});
  const auto faults = reader.find_faults();
  ASSERT_EQ(faults.size(), 2);
  EXPECT_EQ(faults[0].diagnostic.message, "channel \"flat\" is flat; correct the recording");
  EXPECT_THAT(faults[1].diagnostic.location, HasSubstr("r.csv, line 252, channel \"broken\""));
  const auto early_faults = reader.find_faults(0, 2);
  ASSERT_EQ(early_faults.size(), 2);
  EXPECT_EQ(early_faults[0].channel_index, 0);
  EXPECT_EQ(early_faults[1].channel_index, 1);
}

TEST_F(Reader, ConvertsDeclaredEncoding) {
  file = directory.create_file("r.csv", "St\xE4rke,Cz\n1,2\n");
  options.rate_hz = 1;
  EXPECT_THAT(get_layout_error(), HasSubstr("r.csv, line 1: is not UTF-8"));
  options.encoding = "windows-1252";
  EXPECT_THAT(read_labels(), ElementsAre("Stärke", "Cz"));
  options.encoding = "klingon";
  EXPECT_THAT(get_layout_error(), HasSubstr("\"klingon\" is not a known encoding"));
  EXPECT_EQ(TextTable(directory.create_file("t.txt", std::string("\xFF\xFEx\0\n\0\xE4\0", 8)), "utf-16").get_text(0, 0),
            "ä");
}

TEST_F(Reader, RejectsOversizedTextFileBeforeReading) {
  file = directory.create_file("r.csv", "Cz\n1\n");
  std::filesystem::resize_file(file, std::size_t{2} << 30);  // Sparse.
  EXPECT_THAT(get_layout_error(), HasSubstr("the limit for text is 1 GiB"));
}

}  // namespace
}  // namespace spikestudy
