#pragma once

// File-naming conventions of the Brain Imaging Data Structure (BIDS) for the sidecar files of a recording.

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spikestudy {

class TextTable;

/// Returns the name of `file` without its extension. A compound extension such as .nii.gz is removed entirely.
std::string get_file_stem(const std::filesystem::path& file);

/// Returns the `files` of one directory that apply to `recording_file` by the BIDS inheritance principle, the most
/// specific first. A file applies if the last underscore-separated component of its name is `suffix`, such as
/// "events.tsv", and all its other components also occur in the name of `recording_file`.
std::vector<std::filesystem::path> select_sidecars(std::span<const std::filesystem::path> files,
                                                   const std::filesystem::path& recording_file,
                                                   std::string_view suffix);

/// Returns whether any row of the events table `table` has an event name, as read_events() requires.
bool has_event_names(const TextTable& table);

}  // namespace spikestudy
