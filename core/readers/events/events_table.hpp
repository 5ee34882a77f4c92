#pragma once

#include "recording_file.hpp"

namespace spikestudy {

/// Replaces the annotations of `recording` by the rows of `events.table`, converted from the file's clock.
void apply_events_table(RecordingFile& recording, const EventOptions& events, const std::string& encoding);

}  // namespace spikestudy
