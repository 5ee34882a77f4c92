#pragma once

// Opens a recording of any format, and completes its layout.

#include <functional>

#include "recording_file.hpp"

namespace spikestudy {

/// Runs `action`. If it throws InputError, rethrows it with `file` as the location of each diagnostic that has none.
void run_with_file_location(const std::filesystem::path& file, const std::function<void()>& action);

/// Opens `file` with the reader for its extension. Throws InputError for an unknown extension or a malformed file.
std::unique_ptr<RecordingFile> open_by_extension(const std::filesystem::path& file, const ReadOptions& options);

/// Checks the sidecars, adds the annotations, breaks and bad spans sorted by time, and renames the channels.
void complete_layout(RecordingFile& recording, const std::filesystem::path& file, const ReadOptions& options,
                     const EventOptions& events);

}  // namespace spikestudy
