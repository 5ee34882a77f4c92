#pragma once

// A channel or event named in a study may occur only in recordings that an analysis does not select. This is not an
// error.

#include "data_subsets.hpp"

namespace spikestudy {

/// Opens every recording in the manifest, once. Unreadable files are skipped.
/// The files do not become inputs of the study.
const ManifestInventory& get_manifest_inventory(const AnalysisContext& context, const DataParameters& data);

/// Removes from `subsets` the levels of data.events that occur only in unselected recordings, unless no level would
/// remain or `where` filters on the event factor.
void remove_unrecorded_event_levels(const AnalysisContext& context, std::vector<DataSubset>& subsets);

}  // namespace spikestudy
