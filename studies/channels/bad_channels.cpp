#include "bad_channels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

constexpr std::string_view flat_description = "flat";

struct BadChannel {
  std::string_view fault_description;  ///< For a note.
  Diagnostic diagnostic;
};

const std::string& get_channel_name(const RecordingChannels& recording_channels, std::size_t channel_index) {
  if (recording_channels.located_recording.channels.empty())
    return recording_channels.recording->layout.channels[channel_index].label;
  const auto& channel = recording_channels.located_recording.channels[channel_index];
  return channel.has_position ? channel.electrode.name : channel.label.electrode;
}

/// The amplifier's reference electrode is stored as a flat channel. Returns the name of the channel that is flat in
/// every recording if there is exactly one, and otherwise an empty string.
std::string find_flat_reference(std::span<const RecordingChannels> recordings) {
  std::map<std::string, std::size_t> flat_counts;
  for (const auto& recording_channels : recordings) {
    for (const auto& fault : recording_channels.recording->faults) {
      if (!fault.is_flat) continue;
      const bool is_read = std::ranges::count(recording_channels.reference_indices, fault.channel_index) > 0 ||
                           std::ranges::count(recording_channels.selected_channels, fault.channel_index,
                                              &std::pair<Electrode, std::size_t>::second) > 0;
      if (is_read) ++flat_counts[get_channel_name(recording_channels, fault.channel_index)];
    }
  }
  std::erase_if(flat_counts, [&](const auto& entry) { return entry.second < recordings.size(); });
  return flat_counts.size() == 1 ? flat_counts.begin()->first : "";
}

/// Re-referencing restores a flat reference channel. If data.reference is empty, only Cz of an EGI net is accepted as a
/// flat reference.
bool accepts_flat_reference(const AnalysisContext& context, const DataParameters& data,
                            const RecordingChannels& first_recording, const std::string& name) {
  if (data.kind == DataKind::series) return false;
  if (const auto& trained_channels = context.trained_channels) {
    // With a single new recording, any disconnected electrode is flat in every recording, so the study must have had
    // the same reference.
    return !data.reference.empty() &&
           std::ranges::count(trained_channels->flat_references, to_lowercase(name), to_lowercase) > 0;
  }
  return !data.reference.empty() || (first_recording.located_recording.cap.scheme == WireScheme::egi && name == "Cz");
}

std::optional<BadChannel> find_channel_fault(const RecordingChannels& recording_channels, std::size_t channel_index,
                                             const std::string& flat_reference_name) {
  const auto& recording = *recording_channels.recording;
  const auto& label = recording.layout.channels[channel_index].label;
  const auto make_marked_fault = [&](const std::string& location) {
    return BadChannel{"marked bad", {location, fmt::format("channel \"{}\" is marked bad; interpolate it", label)}};
  };
  if (recording.layout.channels[channel_index].is_marked_bad) return make_marked_fault(recording.file.string());
  for (const auto& [name, location] : recording.channel_annotations.bad_channels) {
    if (recording_channels.located_recording.channels.empty()
            ? name == label
            : recording_channels.located_recording.channels[channel_index].matches_name(parse_channel_label(name))) {
      return make_marked_fault(location);
    }
  }
  const auto fault = std::ranges::lower_bound(recording.faults, channel_index, {}, &ChannelFault::channel_index);
  if (fault == recording.faults.end() || fault->channel_index != channel_index) return std::nullopt;
  if (fault->is_flat && get_channel_name(recording_channels, channel_index) == flat_reference_name) return std::nullopt;
  return {{fault->is_flat ? flat_description : "non-finite values", fault->diagnostic}};
}

/// A variable of a series, such as rainfall, may be constant in some recordings. One that is constant in each of them
/// is probably an identifier or a label, which would reveal the target.
bool is_valid_constant(const AnalysisContext& context, std::span<const RecordingChannels> recordings,
                       const std::string& name) {
  return context.trained_channels || std::ranges::any_of(recordings, [&](const RecordingChannels& entry) {
           const auto& channels = entry.recording->layout.channels;
           return std::ranges::count(channels, name, &RecordingChannel::label) > 0 &&
                  std::ranges::none_of(entry.recording->faults, [&](const ChannelFault& fault) {
                    return fault.is_flat && channels[fault.channel_index].label == name;
                  });
         });
}

}  // namespace

std::set<std::string> resolve_bad_channels(const AnalysisContext& context, const DataParameters& data,
                                           std::span<const RecordingChannels> recordings, std::vector<Note>& notes,
                                           DiagnosticList& diagnostics) {
  constexpr std::size_t max_errors_per_recording = 8;
  const bool is_predicting = context.trained_channels != nullptr;
  std::set<std::string> dropped_names;
  auto flat_reference_name = find_flat_reference(recordings);
  if (!accepts_flat_reference(context, data, recordings.front(), flat_reference_name)) flat_reference_name.clear();
  if (!flat_reference_name.empty()) {
    notes.push_back(make_note("flat_reference",
                              "{} is flat in every recording, so it is assumed to be the amplifier's reference.",
                              flat_reference_name));
    if (data.reference.empty()) {
      dropped_names.insert(flat_reference_name);
      notes.push_back(make_note("flat_reference_excluded", "{} was excluded; setting data.reference restores it.",
                                flat_reference_name));
    }
  }
  std::vector<std::string> reasons;
  for (const auto& recording_channels : recordings) {
    for (const auto channel_index : recording_channels.reference_indices) {
      const auto bad_channel = find_channel_fault(recording_channels, channel_index, flat_reference_name);
      if (bad_channel)
        diagnostics.add(bad_channel->diagnostic.location,
                        bad_channel->diagnostic.message + " (or choose another data.reference)");
    }
    std::size_t error_count = 0;
    for (const auto& [electrode, channel_index] : recording_channels.selected_channels) {
      const auto bad_channel = find_channel_fault(recording_channels, channel_index, flat_reference_name);
      if (!bad_channel) continue;
      if (data.kind == DataKind::series && bad_channel->fault_description == flat_description &&
          is_valid_constant(context, recordings, electrode.name))
        continue;
      if (data.bad_channels == BadChannelPolicy::drop) {
        if (!dropped_names.insert(electrode.name).second) continue;
        reasons.push_back(fmt::format("{} ({} in subject {})", electrode.name, bad_channel->fault_description,
                                      context.manifest->get_subject(recording_channels.row)));
      } else if (++error_count <= max_errors_per_recording) {
        diagnostics.add(
            bad_channel->diagnostic.location,
            bad_channel->diagnostic.message +
                (is_predicting ? " (the classifier requires this channel)"
                               : " (or set data.bad_channels to \"drop\", or list it in data.exclude_channels)"));
      }
    }
    if (error_count > max_errors_per_recording) {
      diagnostics.add(recording_channels.recording->file.string(),
                      fmt::format("has {} more bad channels", error_count - max_errors_per_recording));
    }
  }
  if (!reasons.empty())
    notes.push_back(
        make_note("bad_channels_dropped", "Dropped from all recordings: {}.", format_truncated_list(reasons)));
  return dropped_names;
}

}  // namespace spikestudy
