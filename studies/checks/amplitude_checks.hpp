#pragma once

// Detects recordings, channels and keys whose units disagree.

#include "channels/channel_selection.hpp"
#include "data/source_plan.hpp"

namespace spikestudy {

/// Adds a diagnostic for each recording or channel whose amplitude differs from the others by orders of magnitude, as
/// when millivolts and microvolts are mixed, and for a data.reject_uv that does not match the scale of the data. fMRI
/// data are not checked.
void check_amplitudes(const AnalysisContext& context, const DataParameters& data, const RecordingsByRow& recordings,
                      const SourcePlan& plan, DiagnosticList& diagnostics);

}  // namespace spikestudy
