#pragma once

#include "planning/analysis_context.hpp"
#include "spikestudy/geometry/montage.hpp"

namespace spikestudy {

/// Returns a key that sorts "B2" before "B10".
std::string make_natural_key(const std::string& name);

/// One channel of an EEG recording.
struct LocatedChannel {
  /// The 10-05 sites come first, then the rows of data.positions, then all other channels by name.
  using SortKey = std::pair<std::size_t, std::string>;

  ChannelLabel label;
  Electrode electrode;  ///< If `has_position` is false, only the name is set, and it equals the label.
  bool has_position = false;
  bool is_bipolar = false;
  bool is_non_eeg = false;  ///< Whether the file, its unit or the channel table indicates another signal type.
  SortKey sort_key;

  /// Returns whether `name` matches the channel's label or its name in the results.
  bool matches_name(const ChannelLabel& name) const;
  bool matches_any_name(std::span<const std::string> names) const;
};

struct LocatedRecording {
  std::vector<LocatedChannel> channels;  ///< In the file's order.
  CapMatch cap;
  bool uses_electrode_table = false;
  bool uses_file_positions = false;
};

/// Finds the positions of EEG channels. In order of precedence, they come from data.positions, data.montage, a 10-05
/// name, the manifest's `electrodes` table, the recording's own positions and the cap that the labels identify.
class ChannelLocator {
 public:
  /// Throws InputError if data.positions is invalid.
  ChannelLocator(const AnalysisContext& context, const DataParameters& data);

  /// Throws InputError if the labels contradict data.montage, or if the row's `electrodes` table is needed and invalid.
  LocatedRecording locate_channels(std::size_t row, const Recording& recording) const;

 private:
  std::optional<LocatedChannel> find_custom_position(const ChannelLabel& label, bool is_bipolar,
                                                     WireScheme scheme) const;
  void check_montage(const Recording& recording, const LocatedRecording& located_recording) const;

  const AnalysisContext& context_;
  const DataParameters& data_;
  std::vector<std::pair<ChannelLabel, Electrode>> custom_positions_;
};

/// Returns whether data.channels and data.exclude_channels select `channel`.
bool is_channel_selected(const LocatedChannel& channel, const DataParameters& data);

/// Throws InputError if the recording has wire labels, none of which has a position.
void check_cap_is_known(const AnalysisContext& context, const Recording& recording,
                        const LocatedRecording& located_recording);

}  // namespace spikestudy
