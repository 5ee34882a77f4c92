#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

#include "commands.hpp"
#include "inspection_output.hpp"
#include "spikestudy/readers/file_format.hpp"
#include "spikestudy/studies/init.hpp"
#include "spikestudy/synthetic/cohort.hpp"

namespace spikestudy::cli {
namespace {

std::vector<std::string> truncate_lines(std::vector<std::string> lines) {
  constexpr std::size_t max_line_count = 12;
  if (lines.size() <= max_line_count) return lines;
  const auto summary_line = fmt::format("and {} more", lines.size() - max_line_count);
  lines.resize(max_line_count);
  lines.push_back(summary_line);
  return lines;
}

void print_section(std::string_view title, const std::vector<std::string>& lines) {
  if (!lines.empty()) fmt::print(stderr, "{}:\n  {}\n", title, fmt::join(lines, "\n  "));
}

enum class InspectFormat { text, json };
Choices choices(InspectFormat) { return {"text", "json"}; }

struct InspectCommand {
  std::string file;
  InspectFormat format = InspectFormat::text;
  ReadOptions options;

  Fields fields() {
    static const auto file_help = fmt::format("A recording: {}.", join_format_labels());
    return Fields{
               {"file", file, file_help},
               {"format", format, "The output format."},
               {"series", options.is_series, "Read the columns as the variables of a series, not as EEG channels."}} +
           options.fields();
  }

  int run() const {
    const auto inspection = inspect_recording(file, options);
    DiagnosticList unused_options;
    for (const auto& option : inspection.layout.unused_options) unused_options.add(file, option.message);
    unused_options.throw_if_any();
    if (format == InspectFormat::json) {
      std::cout << format_inspection_json(file, inspection) << '\n';
    } else {
      print_inspection(file, inspection);
    }
    if (!inspection.validation_error.empty())
      fmt::print(stderr, "note: a study would reject {}: {}\n", file, inspection.validation_error);
    for (const auto& line : truncate_lines(inspection.layout.notes)) fmt::print(stderr, "note: {}\n", line);
    std::vector<std::string> channel_errors;
    channel_errors.reserve(inspection.faults.size());
    for (const auto& fault : inspection.faults) channel_errors.emplace_back(InputError({fault.diagnostic}).what());
    for (const auto& line : truncate_lines(channel_errors)) fmt::print(stderr, "note: {}\n", line);
    return exit_success;
  }
};

struct InitCommand {
  std::string data;
  std::string output = ".";
  std::vector<std::string> select;
  ReadOptions options;

  Fields fields() {
    return Fields{
               {"data", data,
                "A directory of recordings, a BIDS tree, a NeuCube sample directory, a manifest, or one recording."},
               {"output", output, "The directory to write to."},
               {"select", select, "BIDS entities that select one version of each recording, such as desc-clean."},
               {"series", options.is_series, "Read the columns as the variables of a series, not as EEG channels."}} +
           options.fields();
  }

  int run() const {
    const auto report = init_study(data, output, options, select);
    print_section("Found", report.observations);
    print_section("Chosen; please check", report.decisions);
    print_section("Wrote", report.written_files);
    print_section("To fill in", truncate_lines(report.required_inputs));
    fmt::print(stderr, "{}: spikestudy run {}\n", report.required_inputs.empty() ? "Nothing to fill in. Next" : "Then",
               report.written_files.back());
    return exit_success;
  }
};

struct SynthCommand {
  std::string output_directory;
  CohortOptions options;

  Fields fields() { return Fields{{"out", output_directory, "The directory to write to."}} + options.fields(); }

  int run() const {
    const std::size_t recording_count = write_cohort(output_directory, options);
    fmt::print(stderr, "Wrote {} synthetic recording{} to {}; see README.txt there.\n", recording_count,
               recording_count == 1 ? "" : "s", output_directory);
    return exit_success;
  }
};

}  // namespace

std::vector<Command> make_data_commands() {
  return {
      make_command<InitCommand>(
          "init", 1, "Write a study for a directory of recordings",
          "Writes a commented study.json and, unless the data have one, manifest.csv. It prints what it\n"
          "found, what it chose and what you must fill in, and replaces no file.\n\n"
          "  spikestudy init recordings\n"
          "  spikestudy init samples --rate-hz 128 --output wrist"),
      make_command<InspectCommand>(
          "inspect", 1, "Show what is read from a recording",
          "Prints the channels, with voltages in microvolts, the events, the breaks and the bad spans.\n\n"
          "  spikestudy inspect sub-01.edf\n"
          "  spikestudy inspect sub-01.bdf --rename-channels A1=Fp1 --rename-channels A2=Fp2\n"
          "  spikestudy inspect bold.nii.gz --mask brain.nii.gz --format json"),
      make_command<SynthCommand>("synth", 1, "Write a synthetic cohort with known effects",
                                 "Writes recordings, manifest.csv, and a README.txt that states the planted effects.\n"
                                 "It replaces an earlier cohort in the directory, and no other file.\n\n"
                                 "  spikestudy synth demo\n"
                                 "  spikestudy synth large --channels 62 --rate-hz 1000 --seconds 120\n"
                                 "  spikestudy synth null --design oddball --effects none --trials 36,30,0 --seed 7")};
}

}  // namespace spikestudy::cli
