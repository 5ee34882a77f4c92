#pragma once

#include <map>
#include <set>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/table.hpp"
#include "spikestudy/readers/bids.hpp"
#include "spikestudy/readers/text_table.hpp"
#include "spikestudy/studies/init.hpp"

namespace spikestudy::init {

using Path = std::filesystem::path;
using Strings = std::vector<std::string>;

/// A key of the study file.
struct StudyKey {
  std::string name;
  std::string value;  ///< As JSON.
  std::string comment;
  bool is_suggestion = false;  ///< Written as a comment, which the user can uncomment.
};

/// The study file and tables that `init` assembles.
struct StudyTemplate {
  Path data_directory;
  std::vector<Path> files;  ///< All files below the data directory, in natural sort order.
  Path output_directory;
  ReadOptions options;
  Strings version_entities;  ///< Entities such as "desc-clean" that the user selected.

  std::vector<OrderedMap<std::string>> manifest_rows;  ///< Empty if the data already have a manifest.
  std::vector<Table> tables;                           ///< The tables to write. The name of each is its file name.
  std::vector<StudyKey> data_keys;
  std::vector<StudyKey> sections;
  std::vector<StudyKey> analyses;
  std::string common_analysis_keys;  ///< JSON members, each after a comma, that every analysis gets.
  InitReport report;
  Strings confirmation_requests;  ///< Provisional choices that the user must confirm. The study runs regardless.
  std::set<Path> used_files;      ///< Those of `files` that the study or `init` reads.
  /// For files that are not used, a predicate such as "is a montage". Other files get a reason from their extension.
  std::map<Path, std::string> skip_reasons;

  /// Returns `file` as it is written in the study file and the manifest.
  std::string make_relative_path(const Path& file) const;
  /// Adds a key to the `data` section, and reports `reason` to the user.
  void set_data_key(std::string name, std::string value, const std::string& reason);
  /// Adds the diagnostics to the values that the user must supply.
  void add_required_inputs(const DiagnosticList& diagnostics);

  Table make_manifest_table() const;
  std::string format_study() const;
};

// The list_* functions fill `manifest_rows`, each for one directory layout.

bool is_bids_tree(const StudyTemplate& study);
void list_bids_tree(StudyTemplate& study);
bool is_neucube_directory(const StudyTemplate& study);
void list_neucube_samples(StudyTemplate& study);
void list_plain_directory(StudyTemplate& study);

/// Returns FileFormat::find_exclusion_reason() for `file`, or an empty string if its format has none.
std::string find_exclusion_reason(const Path& file);

/// Returns one line for each reason for which files are not in `study.used_files`.
Strings describe_skipped_files(const StudyTemplate& study);

/// Whether `file` is meant to be an EEG or fMRI recording, as opposed to a table.
bool is_recording_file(const Path& file, const ReadOptions& options);

/// Whether `file` is a text recording whose rate or column names are not those of EEG.
bool is_series_file(const Path& file, ReadOptions options);

/// Keeps one file for each recording that exists in several versions or formats, which would otherwise count twice.
std::vector<Path> select_one_version(StudyTemplate& study, const std::vector<Path>& files);

/// Imports the channel names, input positions and neuron coordinates of a NeuCube sample directory.
void add_neucube_geometry(StudyTemplate& study);

/// The properties of the samples that determine which analyses are proposed.
struct SampleSummary {
  bool is_fmri = false;
  std::size_t channel_count = 0;
  Strings events;  ///< The events at which epochs are extracted.
  std::string event_factor = "event";
  /// The manifest rows of the recordings that have none of `events`.
  std::set<std::size_t> rows_without_events;
};

/// Inspects each recording, and sets the keys of the `data` section.
SampleSummary choose_data_keys(StudyTemplate& study, const TextTable& manifest);
void choose_analyses(StudyTemplate& study, const TextTable& manifest, const SampleSummary& samples);

std::string format_json(const std::string& text);
std::string format_json(const Strings& items);
/// Returns text such as "a, b, c, ... (14 in all)".
std::string format_short_list(const Strings& items);
/// Returns text such as "1 subject" or "2 subjects".
std::string format_count(std::size_t count, std::string_view noun);

}  // namespace spikestudy::init
