#include <fmt/format.h>

#include "file_builders.hpp"
#include "recording_fixture.hpp"
#include "spikestudy/random/random.hpp"
#include "spikestudy/readers/inspect.hpp"

namespace spikestudy {
namespace {

class Edf : public RecordingTest {
 protected:
  void write_recording(const EdfBuilder& builder) { write_bytes(builder.build_bytes()); }
  void write_bytes(std::string_view bytes) { file = directory.create_file("r.edf", bytes); }
};

TEST_F(Edf, ScalesStoredValues) {
  write_recording({.signals = {{}, {"Pz", {0, 10, 100, 200}, "uV", {"30", "10", "0", "200"}}}});
  EXPECT_THAT(read_values(0), ElementsAre(0.5, -1, 1.5, -16384));
  EXPECT_THAT(read_values(1), Pointwise(DoubleNear(1e-12), Values{30, 29, 20, 10}));
}

TEST_F(Edf, ConvertsVoltagesToMicrovoltsAndPreservesOtherUnits) {
  const std::pair<std::string, double> units[] = {
      {"V", 5e5},  {"mV", 500},    {"UV", 0.5},      {"\xB5V", 0.5}, {"µV", 0.5},        {"nV", 5e-4},    {"degC", 0.5},
      {"uv", 0.5}, {"uVolt", 0.5}, {"micro V", 0.5}, {"[mV]", 500},  {"\x83\xCAV", 0.5}, {"\u03BCV", 0.5}};
  for (const auto& [unit, first_value] : units) {
    write_recording({.signals = {{.unit = unit}}});
    EXPECT_DOUBLE_EQ(read_values(0)[0], first_value) << unit;
    EXPECT_EQ(read_layout().channels[0].unit, unit == "degC" ? unit : "uV");
  }
}

TEST_F(Edf, ReadsChannelsInRequestedOrderWithDuplicateLabels) {
  write_recording({.signals = {{"Cz", {2, 2}}, {"Cz", {4, 4}}, {"Cz", {6, 8}}}});
  const auto signal = read_recording(file, {}, std::vector<std::size_t>{2, 1});
  EXPECT_EQ(signal.get_channel(0)[1], 4);
  EXPECT_EQ(signal.get_channel(1)[1], 2);
  EXPECT_THAT(get_read_error(3), HasSubstr("has 3 channels"));
}

TEST_F(Edf, PreservesPerChannelSamplingRates) {
  write_recording({.signals = {{}, {"Resp", {2, 4}}}, .record_duration_s = "1.137"});
  EXPECT_DOUBLE_EQ(read_layout().channels[0].rate_hz, 2 / 1.137);
  EXPECT_EQ(read_layout().channels[1].time_point_count, 2);
  EXPECT_THAT(read_values(1), ElementsAre(1, 2));
  EXPECT_THAT(capture_input_error([&] { read_recording(file, {}, std::vector<std::size_t>{0, 1}); }),
              HasSubstr("\"Resp\" at 0.879507 Hz"));
  write_recording({.signals = {{"Cz", std::vector<int>(14)}}, .record_duration_s = "0.07"});
  EXPECT_EQ(read_layout().channels[0].rate_hz, 100);
}

TEST_F(Edf, ReadsAllCompleteRecordsIfCountIsUnknown) {
  write_bytes(EdfBuilder{.declared_record_count = "-1"}.build_bytes() + "abc");
  EXPECT_EQ(read_layout().channels[0].time_point_count, 4);
}

TEST_F(Edf, RejectsFileTruncatedAtAnyOffset) {
  const auto bytes = EdfBuilder{}.build_bytes();
  for (std::size_t size = 0; size < bytes.size(); size += 3) {
    write_bytes(bytes.substr(0, size));
    ASSERT_THAT(get_layout_error(), HasSubstr("r.edf: is truncated")) << size;
  }
  write_recording({.declared_record_count = "99999999"});
  EXPECT_THAT(get_layout_error(), HasSubstr("declares 99999999 data records, but it contains 2"));
}

TEST_F(Edf, ReportsInvalidHeaderFields) {
  write_bytes(std::string(600, 'x'));
  EXPECT_THAT(get_layout_error(), HasSubstr("not a valid EDF"));
  write_recording({.record_duration_s = "0"});
  EXPECT_THAT(get_layout_error(), HasSubstr("the duration of a record is 0 s"));
  write_recording({.signals = {{.ranges = {"low", "1", "0", "1"}}}});
  EXPECT_THAT(get_read_error(0), HasSubstr("the physical minimum of signal \"Cz\" is \"low\""));
  write_recording({.signals = {{.ranges = {"0", "1", "5", "5"}}}});
  EXPECT_THAT(get_read_error(0), HasSubstr("same minimum and maximum"));
}

TEST_F(Edf, AcceptsADateInTheVersionField) {
  write_bytes(EdfBuilder{}.build_bytes().replace(0, 8, "20160817"));
  EXPECT_THAT(read_values(0), ElementsAre(0.5, -1, 1.5, -16384));
}

TEST_F(Edf, AnnotationOnsetsAreRelativeToFirstTimePoint) {
  write_recording(
      {.reserved_field = "EDF+C", .annotations = {"+0.25||$+1.75~0.5|Geräusch|b\xE4r|$", "+1.25||late|$+0.5|early|$"}});
  EXPECT_THAT(read_labels(), ElementsAre("Cz"));
  EXPECT_THAT(read_layout().annotations,
              ElementsAre(Annotation{0.25, 0, "early"}, Annotation{1, 0, "late"}, Annotation{1.5, 0.5, "Geräusch"},
                          Annotation{1.5, 0.5, "b\\xE4r"}));
  write_recording({.annotations = {"+0||$soon|x|$", "+1||$"}});
  EXPECT_THAT(get_layout_error(), HasSubstr("data record 1 has an annotation with the invalid time \"soon\""));
}

TEST_F(Edf, GapsBecomeBreaksAndAreRemovedFromTimeAxis) {
  EdfBuilder builder{.record_count = 4, .declared_record_count = "4", .reserved_field = "EDF+D"};
  builder.annotations = {"+0||$+1.5~9|across|$", "+1||$+5|in the gap|$", "+10||$+10.5|after|$", "+11||$"};
  write_recording(builder);
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(2));
  EXPECT_THAT(read_layout().annotations, ElementsAre(Annotation{1.5, 1, "across"}, Annotation{2.5, 0, "after"}));
  builder.annotations[3] = "+3||$";
  write_recording(builder);
  EXPECT_THAT(get_layout_error(), HasSubstr("data record 4 starts at 3 s"));
}

TEST_F(Edf, ReadsBdf24BitValuesAndTriggers) {
  write_recording({.signals = {{"Cz", {-8388608, 8388606, -2, 0}}, {"Status", {0x1C0000, 0x1C0005, -0x7FFFFB, 0}}},
                   .value_bytes = 3});
  EXPECT_EQ(read_layout().format, "bdf");
  EXPECT_THAT(read_values(0), ElementsAre(-4194304, 4194303, -1, 0));
  EXPECT_THAT(read_values(1), ElementsAre(0, 5, 5, 0));
  EXPECT_THAT(read_layout().annotations, ElementsAre(Annotation{0.5, 0, "5", {}, true}));
}

TEST_F(Edf, RandomCorruptionIsReadOrThrowsInputError) {
  const auto valid_bytes =
      EdfBuilder{.reserved_field = "EDF+D", .annotations = {"+0||$+0.5~1|a|$", "+3||$"}}.build_bytes();
  Random random(1);
  int rejected_count = 0;
  for (int iteration = 0; iteration < 1000; ++iteration) {
    auto bytes = valid_bytes;
    for (int i = 0; i < 6; ++i) bytes[random.draw_index(bytes.size())] = "0199-.e \x14\xFF"[random.draw_index(11)];
    write_bytes(bytes);
    rejected_count += capture_input_error([&] { inspect_recording(file, {}); }) == "accepted" ? 0 : 1;
  }
  EXPECT_THAT(rejected_count, testing::AllOf(testing::Gt(100), testing::Lt(1000)));
}

}  // namespace
}  // namespace spikestudy
