#include "core/readers/fif_builder.hpp"
#include "studies/command_line_fixture.hpp"

namespace spikestudy {
namespace {

using Formats = CommandLineFixture;

// All files belong to one subject, so they share one wiring. `split_by` analyses each file separately.
TEST_F(Formats, WeightsAreIndependentOfFileFormat) {
  const auto values = make_sine_waves(4, 800);
  const RawChannels reversed_channels(values.rbegin(), values.rend());
  write_input("a.edf", make_edf({"EEG F3-CPz", "F4..", "T5", "t6"}, values));
  write_input("a.bdf", make_edf({"P8", "P7", "F4", "F3"}, reversed_channels, "1", 3));
  write_input("a.csv", make_csv(labels, values));
  write_input("r.eeg", encode_channels<std::int16_t>(values));
  write_input("r.vhdr", BrainVisionBuilder{.channels = {"F3,,0.5", "F4,,0.5", "P7,,0.5", "P8,,500,nV"}}.build_header());
  write_input("16.cnt", NeuroscanBuilder{labels, values}.build_bytes());
  write_input("32.cnt", NeuroscanBuilder{labels, values, 32}.build_bytes());
  EeglabBuilder{.labels = labels, .values = values, .version = MAT_FT_MAT73}.write(directory / "inside.set");
  EeglabBuilder{labels, values, "old name.fdt"}.write(directory / "pair.set");
  write_input("pair.fdt", encode_channels<float>(values, 1, 0.5));
  const FifBuilder fif_builder{{{"F3"}, {"F4"}, {"P7"}, {"P8"}}};
  write_input("a_raw.fif", fif_builder.build_raw(values));
  write_input("split_raw.fif",
              fif_builder.build_raw(FifBuilder::build_buffer(values, 0, 333) + make_fif_link(2, "split_raw-1.fif")));
  write_input("split_raw-1.fif",
              fif_builder.build_raw(make_fif_integer(208, 333) + FifBuilder::build_buffer(values, 333, 800)));
  write_input("manifest.csv",
              "file,subject\na.edf,1\na.bdf,1\na.csv,1\nr.vhdr,1\n16.cnt,1\n32.cnt,1\ninside.set,1\npair.set,1\n"
              "a_raw.fif,1\nsplit_raw.fif,1\n");
  write_study(R"("rate_hz": 100, "window_s": 2,)", R"("split_by": ["file"], "bands": ["broadband", "alpha"],)");
  run_study();
  EXPECT_EQ(
      run_query("select count(*), min(n), max(n), max(spread), count(distinct mean) > 4 from (select count(*) n, "
                "max(weight) - min(weight) spread, avg(weight) mean from channel_weights group by band, channel)"),
      "8,10,10,0,1\n");
}

TEST_F(Formats, IdenticalHeadersInTwoDirectoriesReadSeparateDataFiles) {
  for (const unsigned subject : {1, 2}) {
    write_input(fmt::format("{}/r.vhdr", subject), BrainVisionBuilder{}.build_header());
    write_input(fmt::format("{}/r.eeg", subject),
                encode_channels<std::int16_t>(make_sine_waves(2, 300, subject, 100 * subject)));
  }
  write_input("manifest.csv", "file,subject\n1\\r.vhdr,007\n2\\r.vhdr,7\n");
  write_study();
  run_study();
  EXPECT_EQ(run_query("select subject, cast(round(rms / 36) as integer) from sample_counts order by rms"),
            "007,1\n7,2\n");
}

TEST_F(Formats, NoWindowOrFilterSpansABoundary) {
  auto values = make_sine_waves(4, 500);
  EeglabBuilder{.labels = labels, .values = values, .events = {{"boundary", 250.5}}}.write(directory / "even.set");
  for (auto& channel : values) std::for_each(channel.begin() + 250, channel.end(), [](int& value) { value += 8000; });
  EeglabBuilder{.labels = labels, .values = values, .events = {{"boundary", 250.5}}}.write(directory / "jump.set");
  write_input("manifest.csv", "file,subject\neven.set,1\njump.set,1\n");
  write_study(R"("window_s": 1, "filter_hz": [1, 30],)", R"("split_by": ["file"],)");
  run_study();
  EXPECT_EQ(run_query("select min(kept), max(kept), max(rms) - min(rms) < 1e-6 from sample_counts"), "4,4,1\n");
}

}  // namespace
}  // namespace spikestudy
