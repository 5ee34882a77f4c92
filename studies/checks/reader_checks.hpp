#pragma once

// Reports the file readers' messages about a study's recordings and read options.

#include "channels/channel_selection.hpp"
#include "planning/analysis_context.hpp"

namespace spikestudy {

/// Reports each read option of the analysis, such as `data.mask`, that applies to no recording of the manifest.
/// An option is valid if it applies to at least one recording, because a study may mix formats.
void check_read_options(const AnalysisContext& context, DiagnosticList& diagnostics);

/// Appends the notes about skipped events to `notes`.
void add_reader_notes(const RecordingsByRow& recordings, std::vector<Note>& notes);

}  // namespace spikestudy
