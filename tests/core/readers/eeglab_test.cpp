#include <ctime>

#include "file_builders.hpp"
#include "recording_fixture.hpp"

namespace spikestudy {
namespace {

class Eeglab : public RecordingTest {
 protected:
  void write_recording(const EeglabBuilder& builder) { builder.write(file = directory / "b.set"); }

  const RawChannels raw_values{{1, -2, 3, 0, 2, 4}, {4, 5, -6, 8, 6, 2}};
  const Values second_channel{2, 2.5, -3, 4, 3, 1};
  const std::string fdt_bytes = encode_channels<float>(raw_values, 1, 0.5);
};

TEST_F(Eeglab, ReadsAllStorageVariants) {
  directory.create_file("b.fdt", fdt_bytes);
  for (const auto version : {MAT_FT_MAT5, MAT_FT_MAT73}) {
    for (const bool has_struct : {true, false}) {
      for (const auto* data_file : {"", "b.fdt"}) {
        write_recording({.values = raw_values,
                         .data_file = data_file,
                         .events = {{"tone", 2}, {"-5", 3.5}},
                         .has_struct = has_struct,
                         .version = version});
        EXPECT_THAT(read_labels(), ElementsAre("Cz", "Pz"));
        EXPECT_EQ(read_values(1), second_channel);
        EXPECT_THAT(read_layout().annotations, ElementsAre(Annotation{0.01, 0, "tone"}, Annotation{0.025, 0, "-5"}));
      }
    }
  }
}

TEST_F(Eeglab, FindsRenamedDataFileAndRejectsAmbiguousMatch) {
  write_recording({.values = raw_values, .data_file = "a.fdt"});
  EXPECT_THAT(get_layout_error(), HasSubstr("b.set: references the file \"a.fdt\""));
  directory.create_file("b.fdt", fdt_bytes);
  EXPECT_EQ(read_values(1), second_channel);
  directory.create_file("a.fdt", fdt_bytes);
  EXPECT_EQ(read_values(1), second_channel);
  directory.create_file("a.fdt", encode_channels<float>(raw_values));
  EXPECT_THAT(get_layout_error(), HasSubstr("also matches and has different contents"));
  std::filesystem::remove(directory / "b.fdt");
  EXPECT_EQ(read_values(1).front(), 4);
  directory.create_file("a.fdt", fdt_bytes.substr(8));
  EXPECT_THAT(get_layout_error(), HasSubstr("a.fdt: is truncated"));
}

TEST_F(Eeglab, SkipsMatlabObjects) {
  file = test::get_source_directory() / "tests/data/readers/with_objects.set";
  EXPECT_THAT(read_labels(), ElementsAre("Cz", "Pä"));
  EXPECT_EQ(read_values(1), (Values{5, 6, 7, 8, 9}));
  EXPECT_THAT(read_layout().annotations, ElementsAre(Annotation{0.01, 0, "a"}));
}

TEST_F(Eeglab, ReadsVersion73InLinearTime) {
  EeglabBuilder builder{.values = make_sine_waves(2, 4000), .version = MAT_FT_MAT73};
  for (int i = 0; i < 2000; ++i) builder.events.push_back({i % 2 == 0 ? "S1" : "S2", 1.0 + 2 * i});
  write_recording(builder);
  const auto start = std::clock();
  const auto annotations = read_layout().annotations;
  EXPECT_LT(std::clock() - start, 5 * CLOCKS_PER_SEC);  // Quadratic time would be about 30 s.
  ASSERT_EQ(annotations.size(), 2000);
  EXPECT_EQ(annotations.back(), (Annotation{39.98, 0, "S2"}));
}

TEST_F(Eeglab, BoundariesAreBreaks) {
  write_recording(
      {.values = raw_values, .events = {{"boundary", 0.5}, {"boundary", 2.5}, {"-99", 5}, {"boundary", 6.5}}});
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(0.02, 0.04));
}

TEST_F(Eeglab, ConcatenatesEpochsWithTheirEvents) {
  write_recording({.values = raw_values, .trial_count = 2, .xmin = -0.01, .events = {{"a", 2}, {"b", 5}}});
  EXPECT_EQ(read_values(1), second_channel);
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(0.03));
  EXPECT_THAT(read_layout().annotations, ElementsAre(Annotation{0.01, 0, "a", 1}, Annotation{0.04, 0, "b", 2}));
  EXPECT_EQ(read_layout().epochs.value().time_point_count, 3);
  EXPECT_EQ(read_layout().epochs.value().from_s, -0.01);
}

TEST_F(Eeglab, RejectsTruncatedFilesAndOversizedDimensions) {
  for (const auto version : {MAT_FT_MAT73, MAT_FT_MAT5}) {
    write_recording({.values = raw_values, .has_struct = false, .version = version});
    const auto bytes = read_file(file);
    directory.create_file("b.set", bytes.substr(0, bytes.size() - 20));
    EXPECT_THAT(get_layout_error(), HasSubstr("b.set: is "));
  }
  write_recording({.values = raw_values, .has_struct = false});
  auto bytes = read_file(file);
  const auto shape_offset = bytes.rfind(std::string("\2\0\0\0\6\0\0\0", 8));
  directory.create_file("b.set", bytes.replace(shape_offset + 4, 4, "\xFF\xFF\xFF\x3F"));
  EXPECT_THAT(get_layout_error(), HasSubstr("declares more values than the file can contain"));
}

}  // namespace
}  // namespace spikestudy
