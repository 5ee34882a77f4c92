#include "channel_selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "data/unselected_recordings.hpp"
#include "series_variables.hpp"
#include "spikestudy/common/containers.hpp"
#include "spikestudy/common/text.hpp"

namespace spikestudy {
namespace {

/// Throws InputError if the recording has no channel called `name`.
std::size_t find_channel_index(const RecordingChannels& recording_channels, const std::string& name,
                               const std::string& key) {
  const auto parsed_name = parse_channel_label(name);
  std::vector<std::string> labels;
  for (const auto& channel : recording_channels.recording->layout.channels) {
    if (recording_channels.located_recording.channels[labels.size()].matches_name(parsed_name)) return labels.size();
    labels.push_back(channel.label);
  }
  throw InputError(
      recording_channels.recording->file.string(),
      fmt::format("has no channel \"{}\", which {} names; {}", name, key, format_suggestion(name, labels)));
}

std::set<std::string> collect_selected_names(const RecordingChannels& recording_channels) {
  std::set<std::string> names;
  for (const auto& channel : recording_channels.selected_channels) names.insert(channel.first.name);
  return names;
}

std::vector<std::string> compute_name_difference(const std::set<std::string>& first,
                                                 const std::set<std::string>& second) {
  std::vector<std::string> difference;
  std::ranges::set_difference(first, second, std::back_inserter(difference));
  return difference;
}

constexpr std::string_view missing_position_fix =
    "rename them to 10-05 sites with data.channel_names, set data.montage, or give their positions in data.positions "
    "or in a BIDS electrodes.tsv that the manifest's column \"electrodes\" names";

}  // namespace

ChannelSelection::ChannelSelection(const AnalysisContext& context, const DataParameters& data,
                                   const RecordingsByRow& recordings, DiagnosticList& diagnostics)
    : context_(context), data_(data), locator_(context, data) {
  for (const auto& entry : recordings) {
    diagnostics.catch_errors("", [&] {
      const auto& [row, recording] = entry;
      channels_by_recording_.push_back(recording->layout.is_fmri       ? select_voxels(row, *recording)
                                       : data.kind == DataKind::series ? select_series_channels(row, *recording)
                                                                       : select_electrodes(row, *recording));
    });
  }
  if (!context.trained_channels && !available_labels_.empty()) check_listed_names(diagnostics);
  if (channels_by_recording_.empty()) return;
  if (!excluded_labels_.empty()) {
    add_note(make_note("channels_without_position",
                       "These channels are not EEG or have no position on the scalp, and were excluded: {}.",
                       fmt::join(excluded_labels_, ", ")));
  }
  exclude_single_reference();
  if (data.differing_channels == DifferingChannelPolicy::intersect) intersect_channels();
  const auto dropped_names = resolve_bad_channels(context, data, channels_by_recording_, notes_, diagnostics);
  exclude_channels(dropped_names);
  if (!dropped_names.empty()) {
    exclusion_reasons_.push_back(
        fmt::format("{} are bad in some recording (exclude the worst recordings)",
                    format_truncated_list(std::vector(dropped_names.begin(), dropped_names.end()), 8)));
  }
  if (!diagnostics.catch_errors("", [&] { check_retained_count(); })) return;
  for (const auto& channel : channels_by_recording_.front().selected_channels) channels_.push_back(channel.first);
  for (const auto& recording_channels : channels_by_recording_)
    diagnostics.catch_errors("", [&] { sources_.emplace(recording_channels.row, make_source(recording_channels)); });
  if (data.kind == DataKind::series) {
    finish_series(diagnostics);
  } else if (!get_voxel_space()) {
    diagnostics.catch_errors("", [&] { average_positions(); });
  }
}

std::optional<CoordinateSpace> ChannelSelection::get_voxel_space() const {
  if (channels_by_recording_.empty() || !channels_by_recording_.front().recording->layout.is_fmri) return std::nullopt;
  // The runs share their positions, so the most specific declared space applies to all of them.
  auto coordinate_space = CoordinateSpace::unknown;
  for (const auto& recording_channels : channels_by_recording_)
    coordinate_space = std::max(coordinate_space, recording_channels.recording->layout.coordinate_space);
  return coordinate_space;
}

void ChannelSelection::add_note(const Note& note) { append_unique(notes_, note); }

RecordingChannels ChannelSelection::select_voxels(std::size_t row, const Recording& recording) {
  RecordingChannels recording_channels{row, &recording};
  if (context_.trained_channels) {
    recording_channels.selected_channels = match_trained_voxels(*context_.trained_channels, recording);
    return recording_channels;
  }
  if (!voxel_matcher_) voxel_matcher_.emplace(recording);
  recording_channels.selected_channels = voxel_matcher_->match_voxels(recording);
  const std::set<std::string> included_names(data_.channels.begin(), data_.channels.end());
  const std::set<std::string> excluded_names(data_.exclude_channels.begin(), data_.exclude_channels.end());
  std::erase_if(recording_channels.selected_channels, [&](const auto& voxel) {
    const auto& name = voxel.first.name;
    if (!included_names.empty() || !excluded_names.empty()) available_labels_.insert(name);
    if (included_names.contains(name) || excluded_names.contains(name)) matched_names_.insert(name);
    return excluded_names.contains(name) || (!included_names.empty() && !included_names.contains(name));
  });
  recording_channels.eeg_channel_count = recording_channels.selected_channels.size();
  return recording_channels;
}

RecordingChannels ChannelSelection::select_series_channels(std::size_t row, const Recording& recording) {
  RecordingChannels recording_channels{row, &recording, {}, select_variables(context_, data_, recording)};
  recording_channels.eeg_channel_count = recording_channels.selected_channels.size();
  for (const auto& channel : recording.layout.channels) available_labels_.insert(channel.label);
  matched_names_.insert(recording.layout.non_variable_names.begin(), recording.layout.non_variable_names.end());
  for (const auto& channel : recording.layout.channels) matched_names_.insert(channel.label);
  return recording_channels;
}

void ChannelSelection::finish_series(DiagnosticList& diagnostics) {
  check_row_intervals(data_, channels_by_recording_, diagnostics);
  if (context_.trained_channels) return;
  diagnostics.catch_errors(
      "", [&] { unplaced_channels_ = locate_variables(context_, data_, channels_by_recording_, channels_); });
  std::set<std::string> names;
  for (const auto& recording_channels : channels_by_recording_) {
    const auto& non_variable_names = recording_channels.recording->layout.non_variable_names;
    names.insert(non_variable_names.begin(), non_variable_names.end());
  }
  if (names.empty()) return;
  add_note(make_note("columns_not_variables",
                     "These columns hold times, row numbers, events or text, and are not variables: {}.",
                     format_truncated_list(std::vector(names.begin(), names.end()))));
}

RecordingChannels ChannelSelection::select_electrodes(std::size_t row, const Recording& recording) {
  RecordingChannels recording_channels{row, &recording, locator_.locate_channels(row, recording)};
  if (context_.trained_channels) {
    recording_channels.selected_channels =
        match_trained_electrodes(*context_.trained_channels, recording, recording_channels.located_recording);
  } else {
    select_located_channels(recording_channels);
  }
  if (data_.has_average_reference()) return recording_channels;
  for (const auto& name : data_.reference)
    recording_channels.reference_indices.push_back(find_channel_index(recording_channels, name, "data.reference"));
  return recording_channels;
}

void ChannelSelection::select_located_channels(RecordingChannels& recording_channels) {
  const auto& recording = *recording_channels.recording;
  const auto& located_recording = recording_channels.located_recording;
  const auto get_label = [&](std::size_t index) { return recording.layout.channels[index].label; };
  for (const auto& channel : recording.layout.channels) available_labels_.insert(channel.label);
  for (const auto* names : {&data_.channels, &data_.exclude_channels}) {
    for (const auto& name : *names) {
      const auto parsed_name = parse_channel_label(name);
      const auto is_match = [&](const LocatedChannel& channel) { return channel.matches_name(parsed_name); };
      if (std::ranges::any_of(located_recording.channels, is_match)) matched_names_.insert(name);
    }
  }
  if (data_.channels.empty() && std::ranges::all_of(recording.layout.channels, &RecordingChannel::is_non_eeg)) {
    throw InputError(recording.file.string(),
                     "has no channel of the type EEG; call set_channel_types() in MNE-Python and save it again, or "
                     "set data.kind to \"series\" for other variables");
  }
  check_cap_is_known(context_, recording, located_recording);
  if (data_.differing_channels == DifferingChannelPolicy::reject) {
    for (const auto& name : data_.channels) find_channel_index(recording_channels, name, "data.channels");
  }

  std::map<LocatedChannel::SortKey, std::size_t> sorted_indices;
  for (std::size_t index = 0; index < located_recording.channels.size(); ++index) {
    const auto& channel = located_recording.channels[index];
    const auto label = get_label(index);
    if (!is_channel_selected(channel, data_)) continue;
    if (!channel.has_position && !data_.channels.empty()) {
      throw InputError(context_.format_location("data.channels"),
                       fmt::format("\"{}\" is not in the montage; give its position in data.positions", label));
    }
    if (!channel.has_position || (data_.channels.empty() && channel.is_non_eeg)) {
      excluded_labels_.insert(label);
      if (!channel.is_non_eeg && is_eeg_label(label)) recording_channels.unlocated_labels.push_back(label);
      continue;
    }
    const auto [existing_entry, is_new] = sorted_indices.try_emplace(channel.sort_key, index);
    if (is_new) continue;
    if (!channel.is_bipolar) {
      throw InputError(
          recording.file.string(),
          fmt::format(R"(the channels "{}" and "{}" are both at {}; rename one, or list it in data.exclude_channels)",
                      get_label(existing_entry->second), label, channel.electrode.name));
    }
    add_note(make_note("duplicate_derivation", "The derivation {} is stored twice, and was used once.",
                       channel.electrode.name));
  }
  if (sorted_indices.empty()) {
    throw InputError(
        recording.file.string(),
        fmt::format(R"(has no channel with a known position; {}; if the data are not EEG, set data.kind to "series")",
                    missing_position_fix));
  }
  for (const auto& entry : sorted_indices)
    recording_channels.selected_channels.emplace_back(located_recording.channels[entry.second].electrode, entry.second);
  recording_channels.eeg_channel_count =
      recording_channels.selected_channels.size() + recording_channels.unlocated_labels.size();

  if (located_recording.uses_electrode_table) {
    add_note(make_note(
        "positions_from_tables",
        "Channels without a 10-05 name were assigned their mean position in the recordings' electrodes tables."));
  } else if (located_recording.uses_file_positions) {
    add_note(make_note("positions_from_files",
                       "Channels without a 10-05 name were assigned their mean position in the recordings' files."));
  } else if (located_recording.cap.montage && !data_.montage) {
    add_note(make_note("montage_recognised", "The channel labels were recognised as the montage {}.",
                       get_enum_name(*located_recording.cap.montage)));
  }
  if (std::ranges::any_of(recording_channels.selected_channels,
                          [&](const auto& entry) { return located_recording.channels[entry.second].is_bipolar; })) {
    add_note(make_note("bipolar_positions", "Each bipolar derivation was placed midway between its two electrodes."));
  }
}

void ChannelSelection::check_listed_names(DiagnosticList& diagnostics) const {
  const std::vector<std::string> labels(available_labels_.begin(), available_labels_.end());
  const auto check_list = [&](const std::vector<std::string>& listed_names, const std::string& key) {
    for (const auto& name : listed_names) {
      if (matched_names_.contains(name)) continue;
      const bool is_only_in_unselected =
          std::ranges::count(labels, normalize_channel_name(name), normalize_channel_name) == 0 &&
          get_manifest_inventory(context_, data_).channel_names.contains(normalize_channel_name(name));
      if (is_only_in_unselected) continue;
      diagnostics.add(context_.format_location(key),
                      fmt::format("no recording has a channel \"{}\"; {}", name, format_suggestion(name, labels)));
    }
  };
  check_list(data_.exclude_channels, "data.exclude_channels");
  if (data_.differing_channels == DifferingChannelPolicy::intersect || voxel_matcher_)
    check_list(data_.channels, "data.channels");
}

/// Throws InputError if the analysis keeps fewer than half of the median recording's EEG channels or voxels.
void ChannelSelection::check_retained_count() const {
  std::vector<const RecordingChannels*> sorted_recordings;
  sorted_recordings.reserve(channels_by_recording_.size());
  for (const auto& recording_channels : channels_by_recording_) sorted_recordings.push_back(&recording_channels);
  std::ranges::stable_sort(sorted_recordings, {}, &RecordingChannels::eeg_channel_count);
  const auto& median_recording = *sorted_recordings[sorted_recordings.size() / 2];
  if (!channels_by_recording_.front().selected_channels.empty() &&
      median_recording.selected_channels.size() * 2 >= median_recording.eeg_channel_count)
    return;
  auto reasons = exclusion_reasons_;
  if (!median_recording.unlocated_labels.empty()) {
    reasons.push_back(fmt::format("{} have no known position ({})",
                                  format_truncated_list(median_recording.unlocated_labels, 8), missing_position_fix));
  }
  reasons.emplace_back("to analyse only some channels, list them in data.channels");
  throw InputError(context_.format_location("data"),
                   fmt::format("would keep only {} of the {} {} of {}: {}", median_recording.selected_channels.size(),
                               median_recording.eeg_channel_count,
                               median_recording.recording->layout.is_fmri ? "voxels"
                               : data_.kind == DataKind::series           ? "variables"
                                                                          : "EEG channels",
                               median_recording.recording->file.string(), fmt::join(reasons, "; ")));
}

/// All recordings are input to one cube, so digitized positions are averaged. Throws InputError if a name denotes
/// distant positions in different recordings, as with two different caps.
void ChannelSelection::average_positions() {
  constexpr double max_deviation_mm = 45;
  std::vector<const RecordingChannels*> accepted_recordings;
  for (const auto& recording_channels : channels_by_recording_) {
    if (sources_.contains(recording_channels.row)) accepted_recordings.push_back(&recording_channels);
  }
  for (std::size_t index = 0; index < channels_.size(); ++index) {
    auto& channel = channels_[index];
    Position mean_offset;
    for (const auto* recording_channels : accepted_recordings) {
      const auto& position = recording_channels->selected_channels[index].first.position;
      if (compute_squared_distance(position, channel.position) > max_deviation_mm * max_deviation_mm) {
        throw InputError(
            recording_channels->recording->file.string(),
            fmt::format("has the channel {} {:.0f} mm from its position in {}, so their caps or electrodes "
                        "tables differ; correct them, or analyse the recordings separately",
                        channel.name, std::sqrt(compute_squared_distance(position, channel.position)),
                        channels_by_recording_.front().recording->file.string()));
      }
      for (const auto axis : position_axes) {
        mean_offset.*axis +=
            (position.*axis - channel.position.*axis) / static_cast<double>(accepted_recordings.size());
      }
    }
    if (mean_offset == Position{}) continue;
    for (const auto axis : position_axes) channel.position.*axis += mean_offset.*axis;
    channel.position = round_position(channel.position);
  }
}

void ChannelSelection::exclude_channels(const std::set<std::string>& excluded_names) {
  for (auto& recording_channels : channels_by_recording_)
    std::erase_if(recording_channels.selected_channels,
                  [&](const auto& channel) { return excluded_names.contains(channel.first.name); });
}

void ChannelSelection::exclude_single_reference() {
  const auto& first_recording = channels_by_recording_.front();
  if (first_recording.reference_indices.size() != 1) return;
  const auto reference_entry =
      std::ranges::find(first_recording.selected_channels, first_recording.reference_indices.front(),
                        &std::pair<Electrode, std::size_t>::second);
  if (reference_entry == first_recording.selected_channels.end()) return;
  notes_.push_back(make_note("reference_excluded",
                             "Excluded because the reference channel is 0 after re-referencing: {}.",
                             reference_entry->first.name));
  exclude_channels({reference_entry->first.name});
}

void ChannelSelection::intersect_channels() {
  std::map<std::string, std::size_t> recording_counts;
  for (const auto& recording_channels : channels_by_recording_) {
    for (const auto& channel : recording_channels.selected_channels) ++recording_counts[channel.first.name];
  }
  std::set<std::string> missing_names;
  for (const auto& [name, count] : recording_counts) {
    if (count < channels_by_recording_.size()) missing_names.insert(name);
  }
  if (missing_names.empty()) return;
  notes_.push_back(make_note("channels_intersected", "Excluded because they are missing from some recordings: {}.",
                             format_truncated_list(std::vector(missing_names.begin(), missing_names.end()))));
  exclusion_reasons_.push_back(
      fmt::format("{} are missing from some recordings (exclude the recordings with few channels)",
                  format_truncated_list(std::vector(missing_names.begin(), missing_names.end()), 8)));
  exclude_channels(missing_names);
}

Source ChannelSelection::make_source(const RecordingChannels& recording_channels) const {
  const auto& recording = *recording_channels.recording;
  if (!std::ranges::equal(
          recording_channels.selected_channels, channels_, {}, [](const auto& channel) { return channel.first.name; },
          &Electrode::name)) {
    const auto missing_names = compute_name_difference(collect_selected_names(channels_by_recording_.front()),
                                                       collect_selected_names(recording_channels));
    const auto extra_names = compute_name_difference(collect_selected_names(recording_channels),
                                                     collect_selected_names(channels_by_recording_.front()));
    throw InputError(
        recording.file.string(),
        fmt::format("has different channels from {} (missing: {}; extra: {}); {}",
                    channels_by_recording_.front().recording->file.string(), format_truncated_list(missing_names, 16),
                    format_truncated_list(extra_names, 16),
                    recording.layout.is_fmri
                        ? "resample all runs to one grid and give them one mask, or split the analysis by subject"
                        : "set data.differing_channels to \"intersect\", or choose common ones with data.channels"));
  }
  const auto& channels = recording.layout.channels;
  const auto& first_channel = channels[recording_channels.selected_channels.front().second];
  auto source = recording.source;
  source.rate_hz = first_channel.rate_hz;
  source.reference_indices = recording_channels.reference_indices;
  for (const auto& channel : recording_channels.selected_channels) source.channel_indices.push_back(channel.second);
  for (const auto* indices : {&source.channel_indices, &source.reference_indices}) {
    for (const auto index : *indices) {
      if (channels[index].rate_hz == first_channel.rate_hz) continue;
      throw InputError(
          recording.file.string(),
          fmt::format(R"(channel "{}" has {} Hz but "{}" has {} Hz; list one of them in data.exclude_channels)",
                      channels[index].label, channels[index].rate_hz, first_channel.label, first_channel.rate_hz));
    }
  }
  return source;
}

}  // namespace spikestudy
