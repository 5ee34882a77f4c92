#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace spikestudy {

/// The two electrodes that a channel label names, each normalized by normalize_channel_name().
struct ChannelLabel {
  std::string electrode;
  std::string reference;  ///< Empty if the label has no reference.

  bool operator==(const ChannelLabel&) const = default;
};

/// "EEG FP1-Ref" gives {"fp1", "ref"}, "T3-T5" gives {"t7", "p7"} and "Cz.." gives {"cz", ""}.
ChannelLabel parse_channel_label(std::string_view label);

/// Returns whether `name`, as written in a study file or table, selects the channel with `label`. The reference may be
/// omitted on either side, except that a bipolar derivation is selected only by both of its electrodes.
bool matches_channel(const ChannelLabel& name, const ChannelLabel& label, bool is_bipolar);

/// Returns, for each of one recording's `labels`, whether it is a bipolar derivation, as opposed to an electrode
/// measured against a common reference. `is_scalp_electrode` takes a normalized electrode name.
std::vector<bool> find_bipolar_channels(std::span<const ChannelLabel> labels,
                                        const std::function<bool(const std::string&)>& is_scalp_electrode);

/// Returns whether `label` names an ear or mastoid reference, a fiducial or an auxiliary channel, such as "EXG3" or
/// "VEOG".
bool is_auxiliary_label(std::string_view label);

/// Returns whether `label`, which matches no electrode position, has the form of an EEG channel label, such as
/// "EEG 017", "ch5" or "B12".
bool is_eeg_label(std::string_view label);

}  // namespace spikestudy
