#include <functional>

#include "studies/command_line_fixture.hpp"

namespace spikestudy {
namespace {

using testing::AllOf;
using testing::ContainsRegex;

class Units : public CommandLineFixture {
 protected:
  /// Maps a value in microvolts, its channel index and its time in seconds to the value to write.
  using Transform = std::function<double(double, std::size_t, double)>;

  Units() {
    write_recording("a.csv", 1, make_gain_transform(1));
    write_input("manifest.csv", "file,subject\na.csv,A\nb.csv,B\n");
    write_study(R"("rate_hz": 100,)");
  }

  static Transform make_gain_transform(double gain) {
    return [gain](double value, std::size_t /*channel*/, double /*time_s*/) { return gain * value; };
  }

  void write_recording(const std::string& name, unsigned seed, const Transform& transform) const {
    const auto values = make_sine_waves(labels.size(), 1000, seed);
    auto text = fmt::format("{}\n", fmt::join(labels, ","));
    for (std::size_t t = 0; t < values.front().size(); ++t) {
      for (std::size_t c = 0; c < values.size(); ++c) {
        text += fmt::format("{:.9e}{}", transform(0.5 * values[c][t], c, static_cast<double>(t) / 100),
                            c + 1 < values.size() ? ',' : '\n');
      }
    }
    write_input(name, text);
  }
};

TEST_F(Units, RejectsThousandfoldAmplitudeRatioAndReportsBothFiles) {
  for (const double gain : {1e-6, 1e-3, 3e-3, 1e3}) {
    write_recording("b.csv", 2, make_gain_transform(gain));
    EXPECT_THAT(run_plan(2), AllOf(HasSubstr("a.csv"), HasSubstr("b.csv"), HasSubstr("so their units differ"))) << gain;
  }
  for (const double gain : {0.02, 50.0}) {
    write_recording("b.csv", 2, make_gain_transform(gain));
    run_plan(0);
  }
}

TEST_F(Units, MismatchDetectionIgnoresOffsetDriftAndBriefArtefacts) {
  write_recording("b.csv", 2, [](double value, std::size_t /*channel*/, double time_s) {
    return 3e5 + 2e4 * time_s + (time_s < 2 ? 1e4 * value : value);
  });
  run_plan(0);
  write_recording("b.csv", 2,
                  [](double value, std::size_t /*channel*/, double time_s) { return 30 + 5 * time_s + value / 1000; });
  EXPECT_THAT(run_plan(2), HasSubstr("so their units differ"));
}

TEST_F(Units, MeasuresAmplitudeOnlyInSelectedTimeRange) {
  write_recording("b.csv", 2, [](double value, std::size_t /*channel*/, double time_s) {
    return time_s < 7 ? 1e4 * value : value;
  });
  run_plan(2);
  run_plan(0, {"--set", "data.from_s=7"});
}

TEST_F(Units, ExcludesBadSpansFromAmplitude) {
  write_recording("b.csv", 2, [](double value, std::size_t /*channel*/, double time_s) {
    return time_s < 7 ? 1e4 * value : value;
  });
  write_input("b.tsv", "onset\tduration\ttrial_type\n0\t7\tBAD_movement\n");
  write_input("manifest.csv", "file,subject,events\na.csv,A,\nb.csv,B,b.tsv\n");
  run_plan(0);
}

TEST_F(Units, RejectsChannelInAnotherUnitUnlessExcluded) {
  write_recording("b.csv", 2, [](double value, std::size_t channel, double /*time_s*/) {
    return channel == 2 ? value / 1000 : value;
  });
  EXPECT_THAT(run_plan(2), ContainsRegex(R"(b.csv: channel "P7" has an RMS amplitude of 0.02.* times smaller)"));
  run_plan(0, {"--set", "data.exclude_channels=P7"});
}

TEST_F(Units, DistinguishesNoisyElectrodeFromUnitMismatch) {
  for (const auto& [gain, expected_exit_code] : {std::pair(250, 0), std::pair(1000, 2)}) {
    write_recording("b.csv", 2, [factor = gain](double value, std::size_t channel, double /*time_s*/) {
      return channel == 2 ? factor * value : value;
    });
    run_plan(expected_exit_code);
  }
}

TEST_F(Units, RejectionThresholdMustMatchSignalScale) {
  write_recording("b.csv", 2, make_gain_transform(1));
  run_plan(0, {"--set", "data.reject_uv=1e6"});
  EXPECT_THAT(run_plan(2, {"--set", "data.reject_uv=150e-6"}), HasSubstr("every sample would be rejected"));
  write_recording("a.csv", 1, make_gain_transform(1e-6));
  write_recording("b.csv", 2, make_gain_transform(1e-6));
  run_plan(0);
  EXPECT_THAT(run_plan(2, {"--set", "data.reject_uv=150"}), HasSubstr("the recordings are not in microvolts"));
  run_plan(0, {"--set", "data.reject_uv=150e-6"});
}

TEST_F(Units, ReportsEdfWithoutUnitInMicrovoltCohort) {
  REQUIRE_REFERENCE();
  const auto study = *test::find_reference_directory() / "faults/edf_blank_unit_beside_microvolts/study.json";
  const auto result = test::run_program({"plan", study, "--store", directory / "s.db"});
  EXPECT_EQ(result.exit_code, 2);
  EXPECT_THAT(result.stderr_text, ContainsRegex(R"(b.edf: .*e-06 \(no unit stated\).*\(read as uV\) of .*a.edf)"));
}

}  // namespace
}  // namespace spikestudy
