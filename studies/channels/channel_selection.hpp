#pragma once

#include <set>

#include "bad_channels.hpp"

namespace spikestudy {

/// Maps a manifest row to its recording.
using RecordingsByRow = std::map<std::size_t, const Recording*>;

/// The channels that all recordings of an analysis share, in montage order regardless of their order in each file.
class ChannelSelection {
 public:
  /// Throws InputError if the table data.positions is invalid. All other errors are added to `diagnostics`.
  ChannelSelection(const AnalysisContext& context, const DataParameters& data, const RecordingsByRow& recordings,
                   DiagnosticList& diagnostics);

  /// EEG channels have Talairach positions, and voxels those of the first run's header.
  const std::vector<Electrode>& get_channels() const { return channels_; }
  /// Returns the indices of the variables of a series that have no position.
  const std::vector<std::size_t>& list_unplaced_channels() const { return unplaced_channels_; }
  /// Returns the coordinate space of the voxel positions, or std::nullopt for EEG.
  std::optional<CoordinateSpace> get_voxel_space() const;
  /// Returns the sources by manifest row, without their continuous blocks. Recordings with mismatched channels are
  /// omitted.
  const std::map<std::size_t, Source>& get_sources() const { return sources_; }
  /// Returns notes on how channels were located and why any were excluded.
  const std::vector<Note>& get_notes() const { return notes_; }

 private:
  RecordingChannels select_voxels(std::size_t row, const Recording& recording);
  RecordingChannels select_electrodes(std::size_t row, const Recording& recording);
  RecordingChannels select_series_channels(std::size_t row, const Recording& recording);
  void finish_series(DiagnosticList& diagnostics);
  void select_located_channels(RecordingChannels& recording_channels);
  void add_note(const Note& note);
  void check_listed_names(DiagnosticList& diagnostics) const;
  void exclude_channels(const std::set<std::string>& excluded_names);
  void exclude_single_reference();
  void intersect_channels();
  void check_retained_count() const;
  void average_positions();
  Source make_source(const RecordingChannels& recording_channels) const;

  const AnalysisContext& context_;
  const DataParameters& data_;
  ChannelLocator locator_;
  std::optional<VoxelMatcher> voxel_matcher_;
  std::vector<RecordingChannels> channels_by_recording_;
  std::set<std::string> available_labels_;
  /// The names in data.channels and data.exclude_channels that match a channel.
  std::set<std::string> matched_names_;
  std::set<std::string> excluded_labels_;
  /// One entry for each step that removed channels, with a suggested fix.
  std::vector<std::string> exclusion_reasons_;
  std::vector<Electrode> channels_;
  std::vector<std::size_t> unplaced_channels_;
  std::map<std::size_t, Source> sources_;
  std::vector<Note> notes_;
};

}  // namespace spikestudy
