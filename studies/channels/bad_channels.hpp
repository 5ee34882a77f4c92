#pragma once

#include <set>

#include "channel_matching.hpp"

namespace spikestudy {

/// The channels that an analysis uses from one recording, with their indices in the file.
struct RecordingChannels {
  std::size_t row = 0;
  const Recording* recording = nullptr;
  LocatedRecording located_recording;  ///< Empty for fMRI.
  SelectedChannels selected_channels;
  std::vector<std::size_t> reference_indices;
  std::vector<std::string> unlocated_labels;  ///< The labels of the EEG channels that have no position.
  /// The number of EEG channels or voxels before bad ones are excluded.
  std::size_t eeg_channel_count = 0;
};

/// Handles the channels that are flat, contain non-finite values or are marked bad, which would otherwise appear as
/// differences between subjects or sites. Depending on data.bad_channels, each adds to `diagnostics` or is dropped with
/// a note. Returns the names of the channels to drop.
std::set<std::string> resolve_bad_channels(const AnalysisContext& context, const DataParameters& data,
                                           std::span<const RecordingChannels> recordings, std::vector<Note>& notes,
                                           DiagnosticList& diagnostics);

}  // namespace spikestudy
