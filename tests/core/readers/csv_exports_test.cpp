// Text recordings with gaps, epochs, markers and the conventions of headsets. All are synthetic.

#include <fmt/format.h>

#include "recording_fixture.hpp"
#include "spikestudy/random/random.hpp"

namespace spikestudy {
namespace {

class CsvExport : public RecordingTest {
 protected:
  void write_rows(std::string text, int row_count, const std::function<std::string(int)>& format_row,
                  const std::string& name = "r.csv") {
    for (int row = 0; row < row_count; ++row) text += format_row(row) + "\n";
    file = directory.create_file(name, text);
  }

  std::vector<std::pair<double, std::string>> list_events() const {
    std::vector<std::pair<double, std::string>> onset_name_pairs;
    for (const auto& event : read_layout().annotations) onset_name_pairs.emplace_back(event.onset_s, event.text);
    return onset_name_pairs;
  }
};

TEST_F(CsvExport, TimestampJumpIsBreakAndLaterEventsStayAligned) {
  options.rate_hz = 64;
  for (const double origin_s : {0.0, 1.6e9}) {
    for (const double gap_s : {1.0 / 64, 1.0, 31.0}) {
      write_rows("timestamps,TP9\n", 3000,
                 [&](int i) { return fmt::format("{:.3f},{}", origin_s + i / 64.0 + (i >= 2000 ? gap_s : 0), i % 7); });
      for (const double table_origin_s : {0.0, origin_s}) {
        events.table = directory.create_file("e.csv", fmt::format("onset,trial_type\n{:.4f},a\n{:.4f},b\n",
                                                                  table_origin_s + 10, table_origin_s + 40 + gap_s));
        EXPECT_THAT(read_layout().breaks_s, ElementsAre(31.25));
        EXPECT_THAT(list_events(), ElementsAre(Pair(DoubleNear(10, 2e-3), "a"), Pair(DoubleNear(40, 2e-3), "b")));
      }
    }
  }
  options.rate_hz = 60;
  EXPECT_THAT(get_layout_error(), HasSubstr("does not fit a rate of 60 Hz"));
}

TEST_F(CsvExport, RoundedAndBurstyTimestampsAreNotGaps) {
  options.rate_hz = 256;
  Random random(1);
  const std::function<double(int)> clocks[] = {
      [](int i) { return std::floor(i / 2.56) / 100; },
      [](int i) { return std::floor(i / 256.0); },
      [](int i) { return std::ceil((i + 1) / 120.0) * 120 / 256; },
      [&](int i) { return i / 256.0 + static_cast<double>(random.draw_index(30)) / 1000; },
      [](int i) { return i / 256.0 + (i / 12 * 7919 % 23) / 1000.0; },
      [](int i) { return i / 255.7; }};
  for (const auto& get_time_s : clocks) {
    SCOPED_TRACE(&get_time_s - clocks);
    write_rows("time,Cz\n", 6000, [&](int i) { return fmt::format("{:.4f},{}", get_time_s(i), i % 7); });
    EXPECT_THAT(read_layout().breaks_s, IsEmpty());
    write_rows("time,Cz\n", 6000,
               [&](int i) { return fmt::format("{:.4f},{}", get_time_s(i) + (i >= 3840 ? 2 : 0), i % 7); });
    EXPECT_THAT(read_layout().breaks_s, ElementsAre(15));
  }
}

TEST_F(CsvExport, DetectsAllFrequentDropouts) {
  options.rate_hz = 100;
  write_rows("time_ms,Cz\n", 1000, [](int i) { return fmt::format("{},{}", 10 * (i + i / 10 * 3), i % 7); });
  EXPECT_EQ(read_layout().breaks_s.size(), 99);
}

TEST_F(CsvExport, CorrectsEventOnsetsForClockDrift) {
  options.rate_hz = 100;
  write_rows("time,Cz\n", 3000, [](int i) { return fmt::format("{:.4f},{}", i / 99.0, i % 7); });
  events.table = directory.create_file("e.csv", "onset,trial_type\n20,a\n");
  EXPECT_NEAR(read_layout().annotations.at(0).onset_s * 100, 1980, 0.1);
}

TEST_F(CsvExport, ReadsEpochsInLongFormat) {
  options.rate_hz = 100;
  write_rows(",time,condition,epoch,Fp1,Fp2\n", 1000, [](int i) {
    return fmt::format("{},{:.2f},{},{},{},1.5", i, (i % 100 - 20) / 100.0, i / 200 % 2, i / 100, i % 7);
  });
  EXPECT_THAT(read_labels(), ElementsAre("Fp1", "Fp2"));
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(1, 2, 3, 4, 5, 6, 7, 8, 9));
  const auto epochs = read_layout().epochs.value();
  EXPECT_EQ(std::tuple(epochs.count, epochs.time_point_count, epochs.from_s), std::tuple(10, 100, -0.2));
  ASSERT_EQ(read_layout().annotations.size(), 10);
  EXPECT_EQ(read_layout().annotations[2], (Annotation{2.2, 0.8, "1", 3}));
}

TEST_F(CsvExport, EpochColumnsAndRestartsAreBreaks) {
  options.rate_hz = 10;
  write_rows("trial,Cz\n", 50, [](int i) { return fmt::format("{},{}", i / 20, i % 7); });
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(2, 4));
  write_rows("sample,Cz\n", 48, [](int i) { return fmt::format("{},{}", i % 16, i % 7); });
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(1.6, 3.2));
  write_rows("time,Cz\n", 50, [](int i) { return fmt::format("{},{}", (i < 30 ? i + 50 : i) / 10.0, i % 7); });
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(3));
  write_rows("Cz,Pz\n", 21, [](int i) { return i == 10 ? "Cz,Pz" : fmt::format("{},1", i % 7); });
  EXPECT_THAT(read_layout().breaks_s, ElementsAre(1));
  options.rate_hz.reset();  // OpenViBE numbers the buffers of a continuous recording.
  write_rows("Time:10Hz,Epoch,Cz\n", 100,
             [](int i) { return fmt::format("{},{},{}", i / 10.0, i / 20, std::sin(i / 3.0)); });
  EXPECT_THAT(read_layout().breaks_s, IsEmpty());
}

TEST_F(CsvExport, RowsWithoutValuesAreBadSpans) {
  options.rate_hz = 10;
  write_rows("time,Cz,Pz\n", 30, [](int i) { return fmt::format("{},{}", i / 10.0, i / 10 == 1 ? "NaN," : "1,2"); });
  EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{1, 2}));
}

TEST_F(CsvExport, ParsesUnquotedDecimalCommasOrRejectsAmbiguousOnes) {
  options.rate_hz = 250;
  write_rows("", 20, [](int i) { return fmt::format("{}, -6,58, 3,21, -0,05, 4", i); });
  EXPECT_THAT(read_labels(), ElementsAre("1", "2", "3", "4"));
  EXPECT_THAT((Values{read_values(0)[0], read_values(1)[0], read_values(2)[0], read_values(3)[0]}),
              ElementsAre(-6.58, 3.21, -0.05, 4));
  write_rows("", 20, [](int i) { return fmt::format("-6,58,3,{:02}", 20 - i); });
  EXPECT_THAT(get_layout_error(), HasSubstr("line 12: \"3,09\" looks like one number with a decimal comma"));
}

TEST_F(CsvExport, UnitsInTheHeaderAreConverted) {
  options.rate_hz = 250;
  file = directory.create_file("r.csv", "Fz (mV),Cz [V],Pz_uV,Oz (\xB5V),EOG_V\n1,2,3,4,5\n");
  EXPECT_THAT(read_labels(), ElementsAre("Fz", "Cz", "Pz", "Oz", "EOG_V"));
  EXPECT_THAT((Values{read_values(0)[0], read_values(1)[0], read_values(2)[0], read_values(3)[0]}),
              ElementsAre(1e3, 2e6, 3, 4));
  file = directory.create_file("r.csv", "time,Cz\ns,millivolts\n0,1\n0.004,2\n");
  EXPECT_THAT(read_values(0), ElementsAre(1e3, 2e3));
}

TEST_F(CsvExport, IgnoresMalformedUnusedColumns) {
  options.rate_hz = 250;
  file = directory.create_file("r.csv", "time,Cz,,timer,notes\n0,1,7,5,M\xFCller\n0.004,2,8,55,\"a\" b\n");
  EXPECT_THAT(read_labels(), ElementsAre("Cz", "3"));
  EXPECT_THAT(read_values(0), ElementsAre(1, 2));
}

TEST_F(CsvExport, ReadsOpenbciWithAndWithoutHeader) {
  const auto format_row = [](int i) {
    const int sample = i < 300 ? i : i + 25;
    return fmt::format("{}, {}.5, 2, 3, 4, 5, 6, 7, 8, 0.01, 0.02, 0.98", sample % 256, 30001 + i % 7);
  };
  events.table = directory.create_file("e.csv", "onset,trial_type\n1.5,a\n");
  for (const std::string header :
       {"%First Column = SampleIndex\n",
        "Sample Index, EXG Channel 0, EXG Channel 1, EXG Channel 2, EXG Channel 3, EXG Channel 4, EXG Channel 5, "
        "EXG Channel 6, EXG Channel 7, Accel Channel 0, Other, Other\n"}) {
    write_rows("%OpenBCI Raw EEG Data\n%\n%Sample Rate = 250.0 Hz\n" + header, 500, format_row, "r.txt");
    options = {};
    ASSERT_EQ(read_labels().size(), 8);
    EXPECT_EQ(read_layout().channels[7].rate_hz, 250);
    EXPECT_EQ(read_values(0).size(), 500);
    EXPECT_EQ(read_values(0)[0], 30001.5);
    EXPECT_THAT(read_layout().breaks_s, ElementsAre(1.2));
    EXPECT_THAT(list_events(), ElementsAre(Pair(DoubleNear(1.4, 1e-9), "a")));
    options.channel_names = {"Fp1", "Fp2", "C3", "C4", "P7", "P8", "O1", "O2"};
    EXPECT_EQ(read_labels(), options.channel_names);
  }
}

TEST_F(CsvExport, ReadsBrainflowFormat) {
  options.rate_hz = 200;
  write_rows("", 100, [](int i) {
    return fmt::format("{}.0\t{}\t2\t3\t4\t0\t0\t0\t0\t0\t0\t0\t0\t{:.3f}\t{}.0", i, i % 7, 1.6e9 + i / 200.0,
                       i == 50 ? 3 : 0);
  });
  EXPECT_EQ(read_labels().size(), 4);
  EXPECT_THAT(list_events(), ElementsAre(Pair(0.25, "3")));
}

TEST_F(CsvExport, ReadsMindMonitorFormat) {
  options.rate_hz = 256;
  write_rows("TimeStamp,Alpha_TP9,RAW_TP9,RAW_AF7,HeadBandOn,Battery,Elements\n", 768, [](int i) {
    const auto time = fmt::format("2020-01-01 10:00:{:06.3f}", i / 256.0);
    return (i == 256 ? time + ",,,,,,/muse/elements/blink\n" : "") +
           fmt::format("{},0.5,{}.61,801,{:d},90", time, 806 + i % 7, i < 640);
  });
  EXPECT_THAT(read_labels(), ElementsAre("TP9", "AF7"));
  EXPECT_EQ(read_values(0).size(), 768);
  EXPECT_EQ(read_values(0)[0], 806.61);
  EXPECT_THAT(list_events(), ElementsAre(Pair(1, "/muse/elements/blink")));
  EXPECT_THAT(read_layout().breaks_s, IsEmpty());
  EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{2.5, 3}));
}

TEST_F(CsvExport, IdleTriggerInputsAreRemoved) {
  options.rate_hz = 10;
  write_rows("Cz,Status\n", 30, [](int i) { return fmt::format("{},{}", i % 7, i == 20 ? 65282 : 65280); });
  EXPECT_THAT(list_events(), ElementsAre(Pair(2, "2")));
}

TEST_F(CsvExport, ReadsMuselslFormat) {
  options.rate_hz = 256;
  write_rows("timestamps,TP9,Right AUX,Marker0\n", 512, [](int i) {
    return fmt::format("{:.3f},{},0.0,{}", 1.5e9 + i / 256.0, i % 7, i % 256 == 0 ? 1 + i / 256 : 0);
  });
  EXPECT_THAT(read_labels(), ElementsAre("TP9", "Right AUX"));
  EXPECT_THAT(list_events(), ElementsAre(Pair(0, "1"), Pair(1, "2")));
}

TEST_F(CsvExport, ReadsEmotivFormats) {
  for (const auto* header : {"title:a, start timestamp:1.0, sampling rate:eeg_128;mot_32, samples:512\n"
                             "EEG.Counter,EEG.Interpolated,EEG.AF3,EEG.T7,MarkerValueInt,CQ.AF3\n",
                             "title:a, recorded:01.01.20, sampling:128, subject:, labels:COUNTER INTERPOLATED AF3 T7 "
                             "MARKER CQ_AF3, chan:6\n"}) {
    write_rows(header, 512, [](int i) {
      return fmt::format("{},{:d},{},4100.5,{},4", (i < 384 ? i : i + 9) % 128, i / 64 == 1, 4200 + i % 7,
                         i == 256 ? 22 : 0);
    });
    EXPECT_THAT(read_labels(), ElementsAre("AF3", "T7"));
    EXPECT_THAT(list_events(), ElementsAre(Pair(2, "22")));
    EXPECT_THAT(read_layout().bad_spans, ElementsAre(TimeSpan{0.5, 1}));
    EXPECT_THAT(read_layout().breaks_s, ElementsAre(3));
  }
}

}  // namespace
}  // namespace spikestudy
