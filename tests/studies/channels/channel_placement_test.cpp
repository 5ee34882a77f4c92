#include "spikestudy/geometry/electrodes.hpp"
#include "studies/command_line_fixture.hpp"

namespace spikestudy {
namespace {

class ChannelPlacement : public CommandLineFixture {
 protected:
  static Labels make_wire_labels(std::string_view bundles, int wire_count, Labels extra_labels = {}) {
    Labels wires;
    for (const char bundle : bundles) {
      for (int number = 1; number <= wire_count; ++number) wires.push_back(fmt::format("{}{}", bundle, number));
    }
    wires.insert(wires.end(), extra_labels.begin(), extra_labels.end());
    return wires;
  }

  /// Writes two synthetic recordings with `channel_labels`, and a study of them on the brain template.
  void write_recordings(const Labels& channel_labels, const std::string& data_keys = "") const {
    write_input("a.edf", make_edf(channel_labels, make_sine_waves(channel_labels.size(), 100, 1)));
    write_input("b.edf", make_edf(channel_labels, make_sine_waves(channel_labels.size(), 100, 2)));
    write_input("manifest.csv", "file,subject\na.edf,A\nb.edf,B\n");
    write_study(data_keys, R"("cube": {"box": []}, "group_models": false,)");
  }

  Position query_position(const std::string& channel) const {
    Position position;
    for (std::size_t axis = 0; axis < position_axes.size(); ++axis) {
      position.*position_axes[axis] = std::stod(
          run_query(fmt::format("select {} from channel_positions where channel = '{}'", "xyz"[axis], channel)));
    }
    return position;
  }

  void expect_near_site(const std::string& channel, const std::string& site, double tolerance_mm) const {
    EXPECT_LT(std::sqrt(compute_squared_distance(query_position(channel), find_electrode(site)->position)),
              tolerance_mm)
        << channel;
  }

  /// Returns a BIDS electrodes table of channels EEG001 to EEG008, at eight sites in MNE-Python's head coordinates
  /// (millimetres times `scale`). `is_als` selects anterior-left-superior axes. `x_shift_mm` displaces EEG005.
  static std::string format_electrode_table(bool is_als, double scale, double x_shift_mm = 0) {
    const std::vector<Position> head_positions{{-30.9, 114.6, 27.9}, {28.4, 115.3, 27.7}, {-85.9, 14.8, 31.2},
                                               {83.3, 15.3, 31.0},   {-1.4, 27.6, 140.2}, {-31.6, -80.6, 54.8},
                                               {27.7, -80.5, 54.7},  {-67.1, 23.4, 104.5}};
    std::string text = "name\tx\ty\tz\nEEG009\tn/a\tn/a\tn/a\n";
    for (int number = 1; auto [x, y, z] : head_positions) {
      if (number == 5) x += x_shift_mm;
      text += fmt::format("EEG00{}\t{}\t{}\t{}\n", number++, scale * (is_als ? y : x), scale * (is_als ? -x : y),
                          scale * z);
    }
    return text;
  }
};

TEST_F(ChannelPlacement, DoesNotTreatBiosemiWireLabelsAsCentralSites) {
  write_recordings(make_wire_labels("ABCD", 32, {"EXG1", "EXG2"}));
  run_study();
  EXPECT_EQ(run_query("select count(*) from channel_positions"), "128\n");
  expect_near_site("C4", "F4", 10);
  expect_near_site("D19", "C3", 2);
  EXPECT_EQ(run_query("select count(distinct hemisphere || site) from site_weights"), "10\n");

  write_study(R"("channels": ["C3", "C4", "C5"],)", R"("group_models": false,)");
  run_study();
  EXPECT_EQ(run_query("select distinct hemisphere, site like 'front%' from site_weights"), "right,1\n");
}

TEST_F(ChannelPlacement, AmbiguousWireLabelsRequireMontage) {
  write_recordings(make_wire_labels("AB", 32));
  EXPECT_THAT(run_plan(2), HasSubstr("set it to one of biosemi64, biosemi128, biosemi160, biosemi256"));
  EXPECT_THAT(run_plan(2, {"--set", "data.montage=biosemi32"}), HasSubstr("not in the montage biosemi32: B1, B2"));
  EXPECT_THAT(run_plan(2, {"--set", "data.montage=GSN-HydroCel-128"}),
              HasSubstr("does not have the labels E1 to E128"));
  write_recordings(make_wire_labels("AB", 32), R"("montage": "biosemi64", "exclude_channels": ["A1", "O2"],)");
  run_study();
  EXPECT_EQ(run_query("select count(*), sum(channel in ('Fp1', 'O2')) from channel_positions"), "62,0\n");
  expect_near_site("Cz", "Cz", 0.01);
}

TEST_F(ChannelPlacement, TreatsFlatEgiVertexAsReference) {
  const auto wires = make_wire_labels("E", 64, {"VREF"});
  write_recordings(wires);
  for (const unsigned seed : {1U, 2U}) {
    auto values = make_sine_waves(wires.size(), 100, seed);
    std::ranges::fill(values.back(), 0);
    write_input(seed == 1 ? "a.edf" : "b.edf", make_edf(wires, values));
  }
  EXPECT_THAT(run_plan(0), HasSubstr("Cz was excluded"));
  EXPECT_THAT(run_plan(0, {"--set", "data.reference=average"}), Not(HasSubstr("Cz was excluded")));
}

TEST_F(ChannelPlacement, DifferentCapsAreNotIntersected) {
  write_recordings(make_wire_labels("ABCD", 32), R"("differing_channels": "intersect",)");
  write_input("b.edf", make_edf(make_wire_labels("ABCDE", 32), make_sine_waves(160, 100, 2)));
  EXPECT_THAT(run_plan(2), HasSubstr("their caps or electrodes tables differ"));
}

TEST_F(ChannelPlacement, BipolarDerivationsLieBetweenTheirElectrodes) {
  write_recordings({"FP1-F7", "F7-T3", "FP1-F3", "F3-C3", "FP2-F4", "FZ-CZ", "FP2-F4"},
                   R"("exclude_channels": ["Fp1-F3"],)");
  run_study();
  EXPECT_EQ(run_query("select channel from channel_positions order by 1"), "F3-C3\nF7-T7\nFp1-F7\nFp2-F4\nFz-Cz\n");
  EXPECT_LT(compute_squared_distance(query_position("Fp1-F7"), {-47.4, 59.355, 0.05}), 1e-3);
  EXPECT_THAT(run_plan(2, {"--set", "data.exclude_channels=Fp1"}), HasSubstr("no recording has a channel \"Fp1\""));

  write_input("channels.tsv", "name\tstatus\nFP1-F7\tbad\nFP1-F3\tgood\n");
  write_input("manifest.csv", "file,subject,channel_table\na.edf,A,channels.tsv\n");
  write_study(R"("bad_channels": "drop",)");
  EXPECT_THAT(run_plan(0), HasSubstr("Dropped from all recordings: Fp1-F7 (marked bad in subject A)."));
  write_study(R"("bad_channels": "drop", "rename_channels": {"FP1-F7": "Fp2-F8"},)");
  EXPECT_THAT(run_plan(0), HasSubstr("Dropped from all recordings: Fp2-F8 (marked bad in subject A)."));
}

TEST_F(ChannelPlacement, BidsElectrodesAreUsedInTheirCoordinateSystem) {
  const auto channel_labels =
      Labels{"EEG001", "EEG002", "EEG003", "EEG004", "EEG005", "EEG006", "EEG007", "EEG008", "EEG009"};
  write_input("d/sub-01/eeg/sub-01_task-a_eeg.edf", make_edf(channel_labels, make_sine_waves(9, 100, 1)));
  write_input("d/sub-01/eeg/sub-01_space-CapTrak_electrodes.tsv", format_electrode_table(false, 1e-3, 12));
  write_input("d/sub-01/eeg/sub-01_space-CapTrak_coordsystem.json",
              R"({"EEGCoordinateSystem": "CapTrak", "EEGCoordinateUnits": "m"})");
  write_input("d/sub-02/eeg/sub-02_task-a_eeg.edf", make_edf(channel_labels, make_sine_waves(9, 100, 2)));
  write_input("d/sub-02/eeg/sub-02_electrodes.tsv", format_electrode_table(true, 0.1, -12));
  const auto coordinate_system_path = write_input("d/sub-02/eeg/sub-02_coordsystem.json",
                                                  R"({"EEGCoordinateSystem": "CTF", "EEGCoordinateUnits": "cm"})");
  ASSERT_EQ(test::run_program({"init", directory / "d", "--output", directory.get_path()}).exit_code, 0);
  run_study();
  EXPECT_EQ(run_query("select count(*) from channel_positions"), "8\n");
  for (int number = 1; const auto* site : {"Fp1", "Fp2", "T7", "T8", "Cz", "O1", "O2", "C3"}) {
    expect_near_site(fmt::format("EEG00{}", number++), site, 10);
  }
  EXPECT_NEAR(query_position("EEG005").x, 0, 3) << "the subjects' deviations cancel";

  write_file(coordinate_system_path, R"({"EEGCoordinateSystem": "CapTrak"})");
  EXPECT_THAT(run_plan(2), HasSubstr("their caps or electrodes tables differ"));
  std::filesystem::remove(coordinate_system_path);
  EXPECT_THAT(run_plan(2), HasSubstr("has no coordsystem.json beside it"));
}

TEST_F(ChannelPlacement, RejectsPositionsInAnotherUnit) {
  write_recordings({"left", "right"}, R"("positions": "positions.csv",)");
  for (const double scale : {0.001, 0.0125, 0.1, 10.0}) {
    write_input("positions.csv", fmt::format("name,x,y,z\nleft,{},0,0\nright,{},0,0\n", -80 * scale, 80 * scale));
    EXPECT_THAT(run_plan(2), HasSubstr("are not Talairach millimetres")) << scale;
  }
  write_input("positions.csv", "name,x,y,z\nleft,-80,0,0\nright,80,0,0\n");
  run_plan(0);
}

TEST_F(ChannelPlacement, RejectsStudyThatDropsMajorityOfEegChannels) {
  write_recordings({"C3", "C4", "ch1", "ch2", "ch3", "EOG1", "EOG2"});
  EXPECT_THAT(run_plan(2), HasSubstr("would keep only 2 of the 5 EEG channels"));
  run_plan(0, {"--set", R"(data.channels=["C3","C4"])"});

  write_recordings({"C3", "C4", "P3", "P4", "Pz"}, R"("differing_channels": "intersect", "bad_channels": "drop",)");
  write_input("b.edf", make_edf({"C3", "C4"}, make_sine_waves(2, 100, 2)));
  EXPECT_THAT(run_plan(2), HasSubstr("P3, P4, Pz are missing from some recordings"));
  auto values = make_sine_waves(5, 100, 2);
  for (auto& channel : std::span(values).first(3)) std::ranges::fill(channel, 0);
  write_input("b.edf", make_edf({"C3", "C4", "P3", "P4", "Pz"}, values));
  EXPECT_THAT(run_plan(2), HasSubstr("C3, C4, P3 are bad in some recording"));
}

}  // namespace
}  // namespace spikestudy
