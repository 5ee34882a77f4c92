#pragma once

// Checks of manifest cells. They cover only the rows and columns that an analysis uses.

#include "data/data_subsets.hpp"

namespace spikestudy {

/// Throws InputError if one of `rows` has no `file` or `subject`, or if two subjects differ only in case or spacing.
void check_required_cells(const AnalysisContext& context, std::span<const std::size_t> rows);

/// Reports levels that differ only in case or spacing, factors with two roles, and subjects in two groups.
void check_used_columns(const AnalysisContext& context, std::span<const DataSubset> subsets,
                        DiagnosticList& diagnostics);

/// Reports each channel of `source` whose status in the recording's channels table is invalid.
void check_channel_statuses(const Recording& recording, const Source& source, DiagnosticList& diagnostics);

}  // namespace spikestudy
