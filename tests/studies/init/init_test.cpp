#include "studies/command_line_fixture.hpp"

namespace spikestudy {
namespace {

/// Returns an events table that cycles through `names`, starting at 1 s.
std::string make_events_table(const Labels& names, std::size_t repeat_count, double interval_s, double duration_s) {
  std::string table = "onset\tduration\ttrial_type\n";
  for (std::size_t i = 0; i < repeat_count * names.size(); ++i) {
    table += fmt::format("{}\t{}\t{}\n", 1 + static_cast<double>(i) * interval_s, duration_s, names[i % names.size()]);
  }
  return table;
}

class Init : public CommandLineFixture {
 protected:
  /// Runs `spikestudy init` on data/, expects `expected_exit_code`, and returns stderr.
  std::string run_init(std::vector<std::string> options = {}, int expected_exit_code = 0) const {
    options.insert(options.begin(), {"init", directory / "data", "--output", directory.get_path()});
    const auto result = test::run_program(options);
    EXPECT_EQ(result.exit_code, expected_exit_code) << result.stderr_text;
    return result.stderr_text;
  }
  std::string read_manifest() const { return read_file(directory / "manifest.csv"); }
  void write_edf(const std::string& name, std::size_t time_point_count = 800) {
    write_input("data/" + name, make_edf(labels, make_sine_waves(4, time_point_count, ++seed)));
  }

  unsigned seed = 0;
};

TEST_F(Init, OrdersNeuCubeSamplesNumericallyAndImportsGeometry) {
  std::string class_labels_csv;
  for (unsigned i = 1; i <= 10; ++i) {
    write_input(fmt::format("data/sam{}_eeg.csv", i), make_csv({}, make_sine_waves(2, 50, i)));
    class_labels_csv += i <= 5 ? "1\r\n" : "2\r\n";
  }
  std::string neuron_positions_csv;
  for (int i = 0; i < 64; ++i)
    neuron_positions_csv += fmt::format("{},{},{}\n", i % 4 * 10, i / 4 % 4 * 10, i / 16 * 10);
  write_input("data/brain_coordinates.csv", neuron_positions_csv);
  write_input("data/eeg_mapping.csv", "0,0,30\n30,10,30\n");
  write_input("data/feature_names_eeg.txt", "left\nright");
  write_input("data/tar_class_labels.csv", class_labels_csv + "2\r\n");
  EXPECT_THAT(run_init({}, 2), HasSubstr("has 11 labels for 10 samples"));
  write_input("data/tar_class_labels.csv", class_labels_csv);

  EXPECT_THAT(run_init(), HasSubstr("To fill in:\n  data.rate_hz"));
  EXPECT_THAT(read_manifest(), HasSubstr("data/sam1_eeg.csv,1,1\ndata/sam2_eeg.csv,1,1\n"));
  EXPECT_THAT(read_manifest(), testing::EndsWith("data/sam9_eeg.csv,1,2\ndata/sam10_eeg.csv,1,2\n"));
  EXPECT_EQ(read_file(directory / "positions.csv"), "name,x,y,z\nleft,0,0,30\nright,30,10,30\n");
  EXPECT_THAT(run_plan(2), HasSubstr("data.rate_hz: is needed"));
  auto study = read_file(directory / "study.json");
  write_input("study.json", study.replace(study.find("null"), 4, "100"));
  run_study();
  EXPECT_EQ(run_query("select distinct channel from channel_weights order by 1"), "left\nright\n");
  EXPECT_EQ(run_query("select count(distinct neuron) from clusters"), "64\n");
  EXPECT_EQ(run_query("select count(distinct sample) from predictions"), "10\n");
}

TEST_F(Init, ListsMultiEchoOrMultiPartScanOnce) {
  ASSERT_EQ(test::run_program({"synth", directory / "scan", "--design", "fmri", "--files", "nifti", "--voxels", "160"})
                .exit_code,
            0);
  int run = 0;
  for (const auto* name : {"a_echo-1", "a_echo-2", "b_part-imag", "b_part-mag", "b_part-phase"}) {
    write_input(fmt::format("data/sub-01/func/sub-01_task-{}_bold.nii", name),
                read_file(directory / fmt::format("scan/sub-01_run-0{}_bold.nii", ++run)));
  }
  EXPECT_THAT(run_init(), HasSubstr("the first magnitude image"));
  EXPECT_EQ(std::ranges::count(read_manifest(), '\n'), 3);
  EXPECT_THAT(read_manifest(), testing::AllOf(HasSubstr("echo-1"), HasSubstr("part-mag")));
}

TEST_F(Init, ReadsFactorsBadChannelsAndInheritedEventsFromBidsTree) {
  std::string events = "onset\tduration\tvalue\n";
  for (int i = 1; i <= 20; ++i) events += fmt::format("{}\tn/a\t{}\n", i, i % 2 == 0 ? "rare" : "usual");
  write_input("data/task-odd_events.tsv", events);
  write_input("data/sub-03/eeg/old_events.tsv", events);
  write_input("data/participants.tsv",
              "\xEF\xBB\xBFparticipant_id\tgroup\nsub-02\ta\nsub-01\ta\nsub-03\tb\nsub-04\tb\n");
  for (const auto* subject : {"01", "02", "03", "04"})
    write_edf(fmt::format("sub-{0}/eeg/sub-{0}_task-odd_eeg.edf", subject), 2200);
  write_edf("derivatives/sub-01/eeg/sub-01_task-odd_eeg.edf");
  write_input("data/sub-02/eeg/sub-02_task-odd_channels.tsv", "name\ttype\tstatus\nF3\tEEG\tgood\nF4\tEEG\tbad\n");
  const auto output = run_init();
  EXPECT_THAT(output, HasSubstr("marked bad in any: F4"));
  EXPECT_THAT(output, HasSubstr("Nothing to fill in"));
  EXPECT_THAT(read_manifest(), HasSubstr("sub-03_task-odd_eeg.edf,03,odd,data/task-odd_events.tsv,b,\n"));
  EXPECT_THAT(read_manifest(), Not(HasSubstr("derivatives")));
  EXPECT_THAT(run_plan(2, {"--set", "data.bad_channels=refuse"}),
              HasSubstr("channels.tsv, line 3: channel \"F4\" is marked bad"));
  run_study();
  EXPECT_EQ(
      run_query(
          R"(select count(distinct channel), count(distinct event), count(distinct "group") from channel_weights)"),
      "3,2,2\n");
}

TEST_F(Init, ReportsColumnsInferredFromFileNamesAndOverwritesNoFile) {
  for (const auto* name :
       {"old/S001R01", "old/S001R02", "old/S002R01", "old/S002R02", "young/x_Subject 10_R01", "young/ab17_R01"}) {
    write_edf(std::string(name) + ".edf");
  }
  write_input("data/._S001R01.edf", "resource fork");
  write_input("data/scores.csv", "subject,age\nS001,70\nS002,71\n");
  const auto output = run_init();
  EXPECT_THAT(output, HasSubstr(R"(old/S001R01.edf has subject "S001", condition "R01", folder "old")"));
  EXPECT_THAT(output, HasSubstr("scores.csv"));
  EXPECT_THAT(read_manifest(), HasSubstr("data/young/ab17_R01.edf,ab17,R01,young\n"));
  EXPECT_THAT(read_manifest(), HasSubstr(",Subject 10,"));
  run_plan(0);
  write_input("study.json", "mine");
  EXPECT_THAT(run_init({}, 2), HasSubstr("study.json: exists already"));
  EXPECT_EQ(read_file(directory / "study.json"), "mine");
}

TEST_F(Init, AddsDirectoryColumnForFileNamesWithEntities) {
  for (const auto* name : {"ill/sub-1/sub-1_task-a.edf", "ill/sub-2_task-a.edf", "well/sub-3_task-a.edf"})
    write_edf(name);
  run_init();
  EXPECT_EQ(read_manifest(),
            "file,subject,task,folder\ndata/ill/sub-1/sub-1_task-a.edf,1,a,ill\ndata/ill/sub-2_task-a.edf,2,a,ill\n"
            "data/well/sub-3_task-a.edf,3,a,well\n");
}

TEST_F(Init, DoesNotAssignTheEventsOfAnotherRecording) {
  for (const auto* name : {"s1.edf", "s1_rest.edf", "s2_raw.edf", "s3_a.edf", "s3_b.edf"}) write_edf(name);
  for (const auto* subject : {"s1", "s2", "s3"})
    write_input(fmt::format("data/{}_events.tsv", subject), "onset\tvalue\n1\tgo\n");
  EXPECT_THAT(run_init(), HasSubstr("of manifest.csv: s1_rest.edf, s3_a.edf, s3_b.edf."));
  EXPECT_EQ(read_manifest(),
            "file,subject,condition,events\ndata/s1.edf,s1,,data/s1_events.tsv\ndata/s1_rest.edf,s1,rest,\n"
            "data/s2_raw.edf,s2,raw,data/s2_events.tsv\ndata/s3_a.edf,s3,a,\ndata/s3_b.edf,s3,b,\n");
}

TEST_F(Init, ReportsMissingSubjectsAndCorruptFiles) {
  write_input("data/notes.txt", "");
  EXPECT_THAT(run_init({}, 2), HasSubstr("contains no readable recording"));
  write_edf("run1.edf");
  write_edf("run2.edf");
  write_input("data/run3.edf", "0       ");
  const auto output = run_init();
  EXPECT_THAT(output, HasSubstr("The column \"subject\" of manifest.csv, in 3 rows"));
  EXPECT_THAT(output, HasSubstr("run3.edf: is truncated"));
  EXPECT_THAT(run_plan(2), HasSubstr("line 2, column \"subject\": is empty"));
}

TEST_F(Init, EverySuggestionCanBeUncommented) {
  write_edf("sub1.edf");
  run_init();
  auto study = read_file(directory / "study.json");
  std::size_t suggestion_count = 0;
  for (auto offset = study.find("// \""); offset != std::string::npos; offset = study.find("// \""), ++suggestion_count)
    study.erase(offset, 3);
  EXPECT_GE(suggestion_count, 3);
  write_input("study.json", study);
  run_plan(0);
}

TEST_F(Init, PreservesTimeRangeOfSavedEpochs) {
  EeglabBuilder builder{.labels = labels, .values = make_sine_waves(4, 600), .trial_count = 12, .xmin = -0.1};
  for (int i = 0; i < 12; ++i)
    builder.events.insert(builder.events.end(),
                          {{"cue", 5.0 + 50 * i}, {i % 2 == 0 ? "a" : "b", 11.0 + 50 * i}, {"press", 40.0 + 50 * i}});
  std::filesystem::create_directory(directory / "data");
  builder.write(directory / "data/epochs.set");
  EXPECT_THAT(run_init(),
              testing::AllOf(HasSubstr(R"(data.events = ["a", "b"])"), HasSubstr("data.epoch_s = [-0.1, 0.4]")));
  run_study();
  EXPECT_EQ(run_query("select distinct kept from sample_counts"), "6\n");
}

TEST_F(Init, ListsOneVersionOfEachRecordingAndReportsAlternatives) {
  for (const std::string entity : {"desc", "space", "res", "proc", "rec"}) {
    for (const auto* name : {"data", "study.json", "manifest.csv"}) std::filesystem::remove_all(directory / name);
    for (const auto* subject : {"01", "02"})
      write_edf(fmt::format("sub-{0}/eeg/sub-{0}_task-x_{1}-b_eeg.edf", subject, entity));
    write_edf(fmt::format("sub-01/eeg/sub-01_task-x_{}-a_eeg.edf", entity));
    EXPECT_THAT(run_init(), testing::AllOf(HasSubstr(fmt::format("lists {0}-b, and not {0}-a", entity)),
                                           Not(HasSubstr("Nothing to fill in"))));
    EXPECT_EQ(read_manifest(), fmt::format("file,subject,task,{0}\ndata/sub-01/eeg/sub-01_task-x_{0}-b_eeg.edf,01,x,b\n"
                                           "data/sub-02/eeg/sub-02_task-x_{0}-b_eeg.edf,02,x,b\n",
                                           entity));
  }
  for (const auto* name : {"study.json", "manifest.csv"}) std::filesystem::remove(directory / name);
  EXPECT_THAT(run_init({"--select", "rec-c"}, 2), HasSubstr("no recording has the version \"rec-c\""));
  EXPECT_THAT(run_init({"--select", "rec-a"}), HasSubstr("Nothing to fill in"));
  EXPECT_EQ(read_manifest(), "file,subject,task,rec\ndata/sub-01/eeg/sub-01_task-x_rec-a_eeg.edf,01,x,a\n");
}

TEST_F(Init, ListsARecordingInTwoFormatsOnce) {
  write_edf("s1.edf");
  write_input("data/s1.bdf", make_edf(labels, make_sine_waves(4, 800, 7), "1", 3));
  write_edf("s2.edf");
  EXPECT_THAT(run_init(), HasSubstr("in another format: s1.edf."));
  EXPECT_EQ(read_manifest(), "file,subject\ndata/s1.bdf,s1\ndata/s2.edf,s2\n");
}

TEST_F(Init, ReportsManifestInSpreadsheetFormat) {
  write_input("data/manifest.xlsx", "PK");
  EXPECT_THAT(run_init({}, 2), HasSubstr("manifest.xlsx: is a spreadsheet"));
  write_edf("s1.edf");
  EXPECT_THAT(run_init(),
              testing::AllOf(HasSubstr("manifest.xlsx: is a spreadsheet"), Not(HasSubstr("Nothing to fill in"))));
}

TEST_F(Init, SegmentsEpochTableAtEpochBoundaries) {
  REQUIRE_REFERENCE();
  write_input("data/a.csv", read_file(*test::find_reference_directory() / "faults/csv_epochs_table/a.csv"));
  EXPECT_THAT(run_init({"--rate-hz", "100"}), HasSubstr("The epoch limits that the files were saved with"));
  run_study();
  EXPECT_EQ(run_query("select kept from sample_counts"), "10\n");
}

TEST_F(Init, AcceptsASingleRecording) {
  write_edf("s1.edf");
  write_edf("s2.edf");
  EXPECT_THAT(test::run_program({"init", directory / "data/s2.edf", "--output", directory.get_path()}).stderr_text,
              HasSubstr("Nothing to fill in"));
  EXPECT_EQ(read_manifest(), "file,subject\ndata/s2.edf,s2\n");
}

TEST_F(Init, ProposesEpochCoveringResponseToShortFmriEvents) {
  ASSERT_EQ(test::run_program({"synth", directory / "scan", "--design", "fmri", "--files", "nifti", "--voxels", "160"})
                .exit_code,
            0);
  write_input("data/sub-01/func/sub-01_task-a_bold.nii", read_file(directory / "scan/sub-01_run-01_bold.nii"));
  write_input("data/task-a_events.tsv", make_events_table({"face", "house"}, 5, 12, 0.1));
  EXPECT_THAT(run_init(), testing::AllOf(HasSubstr("data.epoch_s = [2, 10]"), HasSubstr("Nothing to fill in")));
  for (const auto* name : {"study.json", "manifest.csv"}) std::filesystem::remove(directory / name);
  write_input("data/task-a_events.tsv", make_events_table({"face", "house"}, 5, 12, 10));
  EXPECT_THAT(run_init(), testing::AllOf(HasSubstr("data.delay_s = 5"), HasSubstr("Nothing to fill in")));
}

TEST_F(Init, ArtefactAndBoundaryAnnotationsAreNotConditions) {
  write_edf("s1.edf", 19000);
  write_input("data/s1_events.tsv",
              make_events_table({"BAD_blink", "EDGE", "Bad Interval", "New Segment", "go", "stop"}, 10, 3, 0.1));
  EXPECT_THAT(run_init(), HasSubstr(R"(data.events = ["go", "stop"].)"));
}

TEST_F(Init, ExcludesRecordingsWithoutTheEvents) {
  write_edf("sub-01/eeg/sub-01_task-odd_eeg.edf", 2200);
  write_edf("sub-01/eeg/sub-01_task-rest_eeg.edf");
  write_input("data/task-odd_events.tsv", make_events_table({"go", "stop"}, 10, 1, 0));
  EXPECT_THAT(run_init(), HasSubstr("Nothing to fill in"));
  EXPECT_THAT(read_file(directory / "study.json"), HasSubstr(R"("exclude": { "task": ["rest"] })"));
}

TEST_F(Init, IgnoresErrorsInUnusedParticipantColumns) {
  for (const auto* subject : {"01", "02"}) write_edf(fmt::format("sub-{0}/eeg/sub-{0}_task-x_eeg.edf", subject));
  write_input("data/participants.tsv",
              "participant_id\tage\tnote\tnote\t\tmask\nsub-01\t20\ta\tb\tc\tyes\nsub-01\t21\ta\tb\tc\tyes\nsub-"
              "02\told\td\te\tf\tno\n");
  EXPECT_THAT(run_init(), testing::AllOf(HasSubstr("line 3, column \"age\": gives sub-01 a second"),
                                         HasSubstr("Nothing to fill in")));
  EXPECT_EQ(
      read_manifest(),
      "file,subject,task,age,note_3,note_4,participants_mask\ndata/sub-01/eeg/sub-01_task-x_eeg.edf,01,x,,a,b,yes\n"
      "data/sub-02/eeg/sub-02_task-x_eeg.edf,02,x,old,d,e,no\n");
  for (const auto* name : {"study.json", "manifest.csv"}) std::filesystem::remove(directory / name);
  write_input("data/participants.tsv", "name\tage\nsub-01\t20\n");
  EXPECT_THAT(run_init(),
              testing::AllOf(HasSubstr("has no column \"participant_id\""), HasSubstr("Nothing to fill in")));
}

TEST_F(Init, PreservesTrialTypesNamedNaOrDifferingInCase) {
  write_edf("s1.edf", 3200);
  write_input("data/s1_events.tsv", make_events_table({"NA", "a", "A"}, 10, 1, 0));
  EXPECT_THAT(run_init(),
              testing::AllOf(HasSubstr(R"(data.events = ["A", "NA", "a"])"), HasSubstr("Nothing to fill in")));
  run_study();
  EXPECT_EQ(run_query("select event, kept from sample_counts where analysis = 'weights' order by 1"),
            "A,10\nNA,10\na,10\n");
  EXPECT_EQ(run_query("select truth, count(distinct sample) from predictions group by 1"), "A,10\nNA,10\na,10\n");
}

TEST_F(Init, ProposesExpectedEventsForEachReferenceInput) {
  REQUIRE_REFERENCE();
  const std::vector<std::pair<std::string, std::string>> expected_by_input{
      {"faults/bids_onset_na/d", R"(data.events = ["a", "b"])"},
      {"faults/bids_value_under_trial_type/d", R"(data.events = ["stimulus/11", "stimulus/12"])"},
      {"faults/edf_trigger_channel/Status.edf", R"(data.events = ["1", "2"])"},
      {"faults/fmri_short_events_have_no_duration/d", "data.epoch_s = [2, 10]"},
      {"data/uci_erp/trials", "data.epoch_s = [0, 1]"}};
  for (const auto& [input, expected] : expected_by_input) {
    const auto output =
        test::run_program({"init", *test::find_reference_directory() / input, "--output", directory / input})
            .stderr_text;
    EXPECT_THAT(output, testing::AllOf(HasSubstr(expected), HasSubstr("Nothing to fill in"))) << input;
  }
}

TEST_F(Init, PlansEachPublishedDataSet) {
  REQUIRE_REFERENCE();
  for (const std::string name : {"adhd", "motor_imagery", "eegmat", "eegmmidb", "haxby2001", "neucube_wrist",
                                 "oddball_muse", "uci_erp", "formats/bids/tiny_bids"}) {
    Labels arguments{"init", *test::find_reference_directory() / "data" / name, "--output", directory / name};
    if (name == "neucube_wrist" || name == "uci_erp")
      arguments.insert(arguments.end(), {"--rate-hz", name == "uci_erp" ? "256" : "128"});
    EXPECT_THAT(test::run_program(arguments).stderr_text, HasSubstr("Nothing to fill in")) << name;
  }
}

}  // namespace
}  // namespace spikestudy
