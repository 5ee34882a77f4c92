#pragma once

// The variables of a series, which are identified by their exact names.

#include "bad_channels.hpp"

namespace spikestudy {

/// Returns the variables that `data` selects, sorted by name, or those of `context.trained_channels`. Throws InputError
/// if there is none, if a required one is missing, or if two have the same name.
SelectedChannels select_variables(const AnalysisContext& context, const DataParameters& data,
                                  const Recording& recording);

/// Sets the positions of the `variables` that data.positions lists, and returns the indices of the others. Throws
/// InputError if that table is invalid.
std::vector<std::size_t> locate_variables(const AnalysisContext& context, const DataParameters& data,
                                          std::span<const RecordingChannels> recordings,
                                          std::span<Electrode> variables);

/// Reports the recordings whose rows' times contradict data.rate_hz or those of the other recordings.
void check_row_intervals(const DataParameters& data, std::span<const RecordingChannels> recordings,
                         DiagnosticList& diagnostics);

}  // namespace spikestudy
