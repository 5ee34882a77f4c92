#include "file_builders.hpp"
#include "recording_fixture.hpp"

namespace spikestudy {
namespace {

class Neuroscan : public RecordingTest {
 protected:
  void write_recording(const NeuroscanBuilder& builder) {
    file = directory.create_file("r.cnt", builder.build_bytes());
  }
  void expect_values(const NeuroscanBuilder& builder, std::size_t time_point_count) {
    write_recording(builder);
    Values expected;
    for (std::size_t t = 0; t < time_point_count; ++t)
      expected.push_back(0.5 * (builder.values[1][t] - builder.baseline));
    EXPECT_THAT(read_values(1), Pointwise(DoubleNear(0.01), expected)) << builder.sample_bits << " bits";
  }
};

TEST_F(Neuroscan, InfersSampleWidthFromValuesIfCountIsZero) {
  for (const double amplitude : {4.0, 60.0, 2000.0}) {
    for (const std::size_t bits : {16, 32}) {
      expect_values({.values = make_sine_waves(2, 200, 1, amplitude), .sample_bits = bits, .baseline = 3}, 200);
      expect_values(
          {.labels = {"Fz", "Cz", "Pz"}, .values = make_sine_waves(3, 200, 1, amplitude), .sample_bits = bits}, 200);
      expect_values({.values = make_sine_waves(2, 200, 1, amplitude), .sample_bits = bits, .block_length = 40}, 200);
    }
  }
  expect_values({.values = make_sine_waves(2, 200, 1, 100000), .sample_bits = 32}, 200);
  EXPECT_THAT(read_labels(), ElementsAre("Cz", "Pz"));
}

TEST_F(Neuroscan, UsesDeclaredCountIfWithinDataSize) {
  for (const std::size_t bits : {16, 32}) {
    for (const std::int32_t declared_count : {60, 100, 150, 200})
      expect_values(
          {.values = make_sine_waves(2, 200), .sample_bits = bits, .declared_time_point_count = declared_count},
          declared_count);
    for (const std::int32_t declared_count : {400, 2'000'000'000})
      expect_values(
          {.values = make_sine_waves(2, 200), .sample_bits = bits, .declared_time_point_count = declared_count}, 200);
  }
}

TEST_F(Neuroscan, DetectsInterleavedValuesDespiteIncorrectBlockSize) {
  for (const std::size_t bits : {16, 32}) {
    NeuroscanBuilder builder{.values = make_sine_waves(2, 400, 1, 20),
                             .sample_bits = bits,
                             .declared_time_point_count = 410,
                             .events = {{7, 101}}};
    for (auto& value : builder.values[0]) value += 300;
    file = directory.create_file("r.cnt", builder.build_bytes().replace(894, 1, "\x10"));
    ASSERT_EQ(read_values(1).size(), 400);
    EXPECT_NEAR(read_values(1)[7], 0.5 * builder.values[1][7], 0.01);
    EXPECT_THAT(read_layout().annotations, ElementsAre(Annotation{1, 0, "7"}));
  }
}

TEST_F(Neuroscan, RejectsSampleBitsThatContradictFile) {
  write_recording({.values = make_sine_waves(2, 200), .declared_time_point_count = 200});
  options.sample_bits = 32;
  EXPECT_THAT(get_layout_error(), HasSubstr("has 16-bit values"));
}

TEST_F(Neuroscan, RequiresSampleBitsIfWidthCannotBeInferred) {
  write_recording({.values = {{7}, {8}}, .sample_bits = 32});
  EXPECT_THAT(get_layout_error(), HasSubstr("set sample_bits"));
  options.sample_bits = 32;
  EXPECT_THAT(read_values(1), ElementsAre(DoubleNear(4, 1e-6)));
}

TEST_F(Neuroscan, ReadsEachTypeOfEventTable) {
  for (const std::uint8_t type : std::array<std::uint8_t, 3>{1, 2, 3}) {
    write_recording({.values = make_sine_waves(2, 200),
                     .sample_bits = 32,
                     .table_type = type,
                     .events = {{7, 11}, {0, 51, 0x02}, {0, 100, 0xE0}, {0, 200, 0xE0}}});
    EXPECT_THAT(read_layout().annotations, ElementsAre(Annotation{0.1, 0, "7"}, Annotation{0.5, 0, "keypad 2"},
                                                       Annotation{0.99, 0, "0"}, Annotation{1.99, 0, "0"}));
    EXPECT_THAT(read_layout().breaks_s, ElementsAre(1));
  }
}

TEST_F(Neuroscan, RejectsTruncatedAndAntNeuroFiles) {
  const auto bytes = NeuroscanBuilder{.values = make_sine_waves(2, 200), .events = {{7, 11}}}.build_bytes();
  for (std::size_t size = 0; size < bytes.size(); size += 13) {
    file = directory.create_file("r.cnt", bytes.substr(0, size));
    ASSERT_THAT(get_layout_error(), HasSubstr("r.cnt: is truncated")) << size;
  }
  directory.create_file("r.cnt", "RIFF" + bytes);
  EXPECT_THAT(get_layout_error(), HasSubstr("ANT Neuro"));
}

}  // namespace
}  // namespace spikestudy
