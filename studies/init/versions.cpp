// Selects one file for each recording that exists in several versions or file formats.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <tuple>

#include "file_names.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/readers/file_format.hpp"
#include "study_template.hpp"

namespace spikestudy::init {
namespace {

/// The BIDS entities that distinguish versions of one acquisition.
constexpr std::array version_entities{"desc", "space", "res", "den", "proc", "rec", "echo", "part"};
/// In order of preference: the formats that keep the full resolution and all events come first.
constexpr std::array format_names{"fif", "vhdr", "brainvision", "set",   "eeglab", "bdf",
                                  "cnt", "edf",  "nii",         "nifti", "tsv",    "csv"};

struct FileVersion {
  Path file;
  Strings entities;  ///< Those that are version entities, such as "desc-clean".

  bool has_entity(const std::string& entity) const { return std::ranges::count(entities, entity) > 0; }
};

std::string get_entity_key(const std::string& entity) { return entity.substr(0, entity.find('-')); }

/// Splits a path into a key that identifies the recording, and its version entities.
std::pair<std::string, FileVersion> parse_version(const Path& file, const Path& root) {
  std::string recording_key;
  for (const auto& directory : file.parent_path().lexically_relative(root)) {
    const bool is_format_name = std::ranges::count(format_names, to_lowercase(directory.string())) > 0;
    if (!is_format_name && directory != ".") recording_key += directory.string() + "/";
  }
  FileVersion version{file};
  const auto stem = get_recording_stem(file);
  for (const auto range : std::views::split(stem, '_')) {
    const std::string word(range.begin(), range.end());
    const auto key = get_entity_key(word);
    if (stem.starts_with("sub-") && key != word && std::ranges::count(version_entities, key) > 0) {
      version.entities.push_back(word);
    } else {
      recording_key += word + "_";
    }
  }
  return {recording_key, version};
}

bool is_magnitude_image(const FileVersion& version) {
  return std::ranges::none_of(
      version.entities, [](const std::string& entity) { return entity.starts_with("part-") && entity != "part-mag"; });
}

/// Lower is better. Equal ranks are resolved by the order of the file names.
auto rank_version(const FileVersion& version, const std::map<Strings, std::set<std::string>>& recordings_by_version) {
  const auto name = to_lowercase(fmt::format("{}", fmt::join(version.entities, "_")));
  const auto is_missing = [&](std::string_view entity) { return name.find(entity) == std::string::npos; };
  const auto extension = find_file_format(version.file) == &fif_format
                             ? "fif"
                             : to_lowercase(version.file.extension().string()).erase(0, 1);
  return std::tuple(-std::ssize(recordings_by_version.at(version.entities)), is_missing("desc-clean"),
                    is_missing("desc-preproc"), is_missing("space-mni"),
                    std::ranges::find(format_names, extension) - format_names.begin());
}

/// Whether the file has another value for an entity of --select, or lacks one that another version has.
bool contradicts_selection(const FileVersion& version, std::span<const FileVersion> siblings,
                           const Strings& selection) {
  return std::ranges::any_of(selection, [&](const std::string& entity) {
    if (version.has_entity(entity)) return false;
    return std::ranges::count(version.entities, get_entity_key(entity), get_entity_key) > 0 ||
           std::ranges::any_of(siblings, [&](const FileVersion& other) { return other.has_entity(entity); });
  });
}

void check_selection(const Strings& selection, const std::map<Strings, std::set<std::string>>& recordings_by_version) {
  std::set<std::string> known_entities;
  for (const auto& entry : recordings_by_version) known_entities.insert(entry.first.begin(), entry.first.end());
  for (const auto& entity : selection) {
    if (known_entities.contains(entity)) continue;
    throw InputError("--select",
                     fmt::format("no recording has the version \"{}\"; {}", entity,
                                 format_suggestion(entity, Strings(known_entities.begin(), known_entities.end()))));
  }
}

/// The selected and rejected versions of all recordings.
struct VersionChoices {
  std::set<std::string> used_entities;
  std::set<std::string> unused_entities;
  std::vector<Path> other_format_files;
  bool has_echoes_or_parts = false;

  void add_pair(const FileVersion& used_version, const FileVersion& unused_version) {
    if (used_version.entities == unused_version.entities) return other_format_files.push_back(unused_version.file);
    const auto add_differences = [&](const FileVersion& version, const FileVersion& other,
                                     std::set<std::string>& entities) {
      for (const auto& entity : version.entities) {
        if (other.has_entity(entity)) continue;
        if (entity.starts_with("echo-") || entity.starts_with("part-")) {
          has_echoes_or_parts = true;
        } else {
          entities.insert(entity);
        }
      }
    };
    add_differences(used_version, unused_version, used_entities);
    add_differences(unused_version, used_version, unused_entities);
  }

  void add_to_report(StudyTemplate& study) const {
    if (has_echoes_or_parts)
      study.report.decisions.emplace_back("Of each scan's echoes and parts, the first magnitude image.");
    for (const auto& file : other_format_files)
      study.skip_reasons.emplace(file, "is a copy of a listed recording in another format");
    if (used_entities.empty() && unused_entities.empty()) return;
    const auto format_entities = [](const std::set<std::string>& entities) {
      return entities.empty() ? "the unlabelled version" : format_short_list({entities.begin(), entities.end()});
    };
    study.confirmation_requests.push_back(
        fmt::format("Which version of each recording should be used? manifest.csv lists {}, and not {}. For another, "
                    "edit its column \"file\", or run init again with --select {}.",
                    format_entities(used_entities), format_entities(unused_entities),
                    *(unused_entities.empty() ? used_entities : unused_entities).begin()));
  }
};

}  // namespace

std::vector<Path> select_one_version(StudyTemplate& study, const std::vector<Path>& files) {
  std::map<std::string, std::vector<FileVersion>> versions_by_recording;
  std::map<Strings, std::set<std::string>> recordings_by_version;
  for (const auto& file : files) {
    auto [recording_key, version] = parse_version(file, study.data_directory);
    recordings_by_version[version.entities].insert(recording_key);
    versions_by_recording[recording_key].push_back(std::move(version));
  }
  check_selection(study.version_entities, recordings_by_version);
  std::set<Path> selected_paths;
  VersionChoices choices;
  for (const auto& entry : versions_by_recording) {
    auto versions = entry.second;
    std::erase_if(versions, [&](const FileVersion& version) {
      return contradicts_selection(version, entry.second, study.version_entities);
    });
    if (std::ranges::count(study.version_entities, "part", get_entity_key) == 0) {
      choices.has_echoes_or_parts |= std::erase_if(versions, std::not_fn(is_magnitude_image)) > 0;
    }
    if (versions.empty()) continue;
    std::ranges::stable_sort(versions, {},
                             [&](const FileVersion& version) { return rank_version(version, recordings_by_version); });
    selected_paths.insert(versions.front().file);
    for (const auto& unused_version : std::span(versions).subspan(1))
      choices.add_pair(versions.front(), unused_version);
  }
  choices.add_to_report(study);
  auto selected_files = files;
  std::erase_if(selected_files, [&](const Path& file) { return !selected_paths.contains(file); });
  for (const auto& file : files) {
    if (!selected_paths.contains(file)) study.skip_reasons.emplace(file, "is a version that is not selected");
  }
  return selected_files;
}

}  // namespace spikestudy::init
