// Directories that follow no standard, where the subjects are inferred from the file names.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "file_names.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/geometry/electrodes.hpp"
#include "spikestudy/readers/file_format.hpp"
#include "spikestudy/readers/inspect.hpp"
#include "study_template.hpp"

namespace spikestudy::init {
namespace {

bool is_events_table(const Path& file) { return ("_" + get_file_stem(file)).ends_with("_events"); }

/// The evidence that a file is a recording, from weakest to strongest. Only the files with the strongest evidence in a
/// directory are listed.
enum class RecordingEvidence { none, numbers, electrodes, fmri, eeg };

struct FileClassification {
  RecordingEvidence evidence = RecordingEvidence::none;
  std::string skip_reason;  ///< Why there is no evidence, unless the extension shows it.
};

FileClassification classify_file(const Path& file, const ReadOptions& options) {
  using enum RecordingEvidence;
  if (!has_recording_extension(file)) return {};
  if (is_events_table(file)) return {none, "is an events table that is assigned to no listed recording"};
  if (auto reason = find_exclusion_reason(file); !reason.empty()) return {none, std::move(reason)};
  const auto* format = find_file_format(file);
  if (format->is_always_eeg) return {eeg};
  // Only an OpenBCI export has this as a recording extension.
  if (to_lowercase(file.extension().string()) == ".txt") return {electrodes};
  RecordingLayout layout;
  if (DiagnosticList errors; !errors.catch_errors("", [&] { layout = inspect_metadata(file, options).layout; })) {
    // The errors of tables are too varied to group files by them.
    return {none, format == &csv_format ? "is a table that cannot be read as a recording (see `spikestudy inspect`)"
                                        : errors.get_all().front().message};
  }
  if (layout.channels.empty() || layout.channels.front().time_point_count < 2)
    return {none, "has no signal of at least two time points"};
  if (layout.is_fmri) return {fmri};
  const auto is_electrode = [](const RecordingChannel& channel) { return find_electrode(channel.label).has_value(); };
  return {std::ranges::any_of(layout.channels, is_electrode) ? electrodes : numbers};
}

/// Returns NAME_events.tsv for NAME.edf or for a name with further suffixes, such as NAME_bold.nii.
Path find_events_table(const Path& file) {
  auto stem = get_file_stem(file);
  if (parse_processing_stage(file) != ProcessingStage::continuous) return {};  // Its onsets are those of the raw data.
  while (true) {
    for (const auto* extension : {"_events.tsv", "_events.csv"}) {
      if (auto table = file.parent_path() / (stem + extension); std::filesystem::exists(table)) return table;
    }
    if (stem.find('_') == std::string::npos) return {};
    stem.erase(stem.rfind('_'));
  }
}

/// A table that matches several recordings is assigned only to the one with the same stem, so that a task's events are
/// not applied to a resting-state recording.
void add_events(StudyTemplate& study, const std::vector<Path>& recordings) {
  std::map<Path, std::vector<std::size_t>> rows_by_table;
  for (std::size_t row = 0; row < recordings.size(); ++row) {
    if (const auto table = find_events_table(recordings[row]); !table.empty()) rows_by_table[table].push_back(row);
  }
  Strings ambiguous_files;
  for (const auto& [table, rows] : rows_by_table) {
    for (const auto row : rows) {
      if (rows.size() == 1 || get_file_stem(table) == get_recording_stem(recordings[row]) + "_events" ||
          get_file_stem(table) == get_file_stem(recordings[row]) + "_events") {
        study.manifest_rows[row].emplace_back("events", study.make_relative_path(table));
      } else {
        ambiguous_files.push_back(recordings[row].lexically_relative(study.data_directory));
      }
    }
  }
  if (ambiguous_files.empty()) return;
  study.report.decisions.push_back(
      fmt::format("No events table for these, because the matching one may belong to another recording; name it in the "
                  "column \"events\" of manifest.csv: {}.",
                  format_short_list(ambiguous_files)));
}

void drop_constant_columns(std::vector<OrderedMap<std::string>>& rows) {
  std::map<std::string, std::set<std::string>> values_by_column;
  for (const auto& row : rows) {
    for (const auto& [name, text] : row) values_by_column[name].insert(text);
  }
  for (auto& row : rows) {
    std::erase_if(row, [&](const auto& cell) {
      return (cell.first == "condition" || cell.first == "folder") && values_by_column[cell.first].size() == 1;
    });
  }
}

/// Returns the files with the strongest evidence of being recordings.
std::vector<Path> find_recordings(StudyTemplate& study) {
  auto options = study.options;
  options.rate_hz.reset();  // Planning reports an inconsistent rate.
  options.mask.clear();
  std::map<RecordingEvidence, std::vector<Path>> files_by_evidence;
  for (const auto& file : study.files) {
    const auto [evidence, skip_reason] = classify_file(file, options);
    if (evidence != RecordingEvidence::none) files_by_evidence[evidence].push_back(file);
    if (!skip_reason.empty()) study.skip_reasons.emplace(file, skip_reason);
  }
  if (files_by_evidence.empty()) return {};
  auto recordings = std::move(files_by_evidence.extract(std::prev(files_by_evidence.end())).mapped());
  for (const auto& entry : files_by_evidence) {
    for (const auto& file : entry.second) study.skip_reasons.emplace(file, "is of another kind than the recordings");
  }
  return recordings;
}

/// Continuous data, their epochs and their averages contain the same trials, so only the stage that most subjects have
/// is kept.
std::vector<Path> select_one_stage(StudyTemplate& study, std::vector<Path> files) {
  constexpr std::array stage_names{"epochs", "continuous data", "averages"};
  std::array<std::set<std::string>, stage_names.size()> subjects_by_stage;
  const auto get_stage_index = [](const Path& file) { return static_cast<std::size_t>(parse_processing_stage(file)); };
  for (const auto& file : files) {
    const auto subject = infer_manifest_columns(file.lexically_relative(study.data_directory)).front().second;
    subjects_by_stage[get_stage_index(file)].insert(subject);
  }
  const std::size_t selected_index =
      std::ranges::max_element(subjects_by_stage, {}, [](const auto& subjects) { return subjects.size(); }) -
      subjects_by_stage.begin();
  std::erase_if(files, [&](const Path& file) {
    if (get_stage_index(file) == selected_index) return false;
    study.skip_reasons.emplace(file, fmt::format("holds {}, while the listed files hold {}",
                                                 stage_names[get_stage_index(file)], stage_names[selected_index]));
    return true;
  });
  return files;
}

/// Reports how the first manifest row, which starts with `file` and `subject`, was inferred from its file name.
void describe_inferred_columns(StudyTemplate& study, const Path& first_recording) {
  const auto inferred_cells = std::span(study.manifest_rows.front()).subspan(1);
  if (inferred_cells.front().second.empty()) return;
  Strings descriptions;
  for (const auto& [name, text] : inferred_cells) descriptions.push_back(fmt::format("{} {}", name, format_json(text)));
  study.report.decisions.push_back(fmt::format(
      "manifest.csv is inferred from the file names: {} has {}. Each participant must have a single subject ID.",
      first_recording.lexically_relative(study.data_directory).string(), format_short_list(descriptions)));
}

}  // namespace

bool is_recording_file(const Path& file, const ReadOptions& options) {
  if (const auto* format = find_file_format(file); format != nullptr && format != &csv_format) return true;
  const ReadOptions text_options{.channel_names = options.channel_names, .encoding = options.encoding};
  const auto evidence = classify_file(file, text_options).evidence;
  if (evidence != RecordingEvidence::numbers) return evidence > RecordingEvidence::numbers;
  // A manifest with numeric columns also has this evidence, but no column of dates.
  bool has_dates = false;
  auto series_options = text_options;
  series_options.is_series = true;
  DiagnosticList().catch_errors("", [&] {
    const auto layout = inspect_metadata(file, series_options).layout;
    has_dates = (layout.row_interval_s || options.is_series) &&
                std::ranges::count(layout.non_variable_names, "file", to_lowercase) == 0;
  });
  return has_dates;
}

void list_plain_directory(StudyTemplate& study) {
  const auto all_versions = select_one_stage(study, find_recordings(study));
  if (all_versions.empty()) return;
  const auto recordings = select_one_version(study, all_versions);
  if (recordings.empty()) return;
  for (const auto& file : recordings) {
    auto& row = study.manifest_rows.emplace_back(infer_manifest_columns(file.lexically_relative(study.data_directory)));
    if (auto& subject = row.front().second; subject.empty() && recordings.size() == 1)
      subject = get_recording_stem(file);
    row.emplace(row.begin(), "file", study.make_relative_path(file));
  }
  drop_constant_columns(study.manifest_rows);
  add_events(study, recordings);
  describe_inferred_columns(study, recordings.front());
}

}  // namespace spikestudy::init
