#include "channel_locator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "checks/data_checks.hpp"
#include "electrode_table.hpp"
#include "spikestudy/common/text.hpp"
#include "spikestudy/readers/positions.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t last_sort_rank = std::numeric_limits<std::size_t>::max();

double compute_max_radius(std::span<const Position> positions) {
  double max_squared_radius = 0;
  for (const auto& position : positions)
    max_squared_radius = std::max(max_squared_radius, compute_squared_distance(position, {}));
  return std::sqrt(max_squared_radius);
}

/// Positions in metres, in centimetres or on a unit sphere would all map to the same few neurons.
void check_position_scale(const AnalysisContext& context, const TextTable& table, std::span<const Position> positions) {
  const auto& cube = context.analysis.sections.cube;
  const auto neuron_layout = cube.neurons.empty() ? NeuronLayout{} : make_neuron_layout(context, cube);
  const double neuron_radius = compute_max_radius(neuron_layout.get_neurons());
  const double radius = compute_max_radius(positions);
  if (radius < neuron_radius / 6 || radius > neuron_radius * 4) {
    throw InputError(
        table.get_path().string(),
        fmt::format("has positions up to {:.3g} from the origin, but the brain extends to {:.3g}, so they are "
                    "not Talairach millimetres; convert them, or name a BIDS electrodes table, which may "
                    "have any unit, in the manifest's column \"electrodes\"",
                    radius, neuron_radius));
  }
  if (positions.size() > 1 && std::ranges::count(positions, positions.front()) == std::ssize(positions)) {
    throw InputError(table.get_path().string(), "gives all channels the same position; correct it");
  }
}

/// Returns whether the file or the channel table marks the channel as another type, or whether it has another unit
/// while most channels are in microvolts. Such a channel, for example skin conductance, may still have an electrode's
/// name.
bool is_non_eeg_channel(const Recording& recording, const RecordingChannel& channel,
                        const LocatedChannel& located_channel) {
  const auto is_marked = [&](const std::string& name) {
    return located_channel.matches_name(parse_channel_label(name));
  };
  return channel.is_non_eeg || std::ranges::any_of(recording.channel_annotations.non_eeg_channels, is_marked) ||
         (channel.unit != "uV" && !channel.unit.empty() &&
          std::ranges::count(recording.layout.channels, "uV", &RecordingChannel::unit) * 2 >
              std::ssize(recording.layout.channels));
}

LocatedChannel make_located_channel(const Electrode& electrode) {
  LocatedChannel channel{.electrode = electrode, .has_position = true};
  const auto& sites = get_scalp_electrodes();
  if (electrode.is_standard_site) {
    channel.sort_key.first = std::ranges::find(sites, electrode.name, &Electrode::name) - sites.begin();
  } else {
    channel.sort_key = {last_sort_rank, make_natural_key(electrode.name)};
  }
  return channel;
}

LocatedChannel make_bipolar_channel(const LocatedChannel& first, const LocatedChannel& second) {
  Position midpoint;
  for (const auto axis : position_axes) {
    midpoint.*axis = std::midpoint(first.electrode.position.*axis, second.electrode.position.*axis);
  }
  return {.electrode = {first.electrode.name + "-" + second.electrode.name, round_position(midpoint)},
          .has_position = true,
          .sort_key = {first.sort_key.first, first.sort_key.second + "-" + make_natural_key(second.electrode.name)}};
}

/// Ears, mastoids and auxiliary sensors have rows in many electrodes tables, but are not scalp electrodes.
bool can_be_scalp_electrode(const std::string& name, WireScheme scheme) {
  return is_wire_label(name, scheme) || !is_auxiliary_label(name);
}

std::vector<std::string> list_montage_names(std::span<const Montage> montages) {
  std::vector<std::string> names;
  for (const auto montage : montages) names.push_back(get_enum_name(montage));
  return names;
}

}  // namespace

std::string make_natural_key(const std::string& name) {
  const auto digits_offset = name.find_last_not_of("0123456789") + 1;
  return fmt::format("{}{:0>8}", to_lowercase(name.substr(0, digits_offset)), name.substr(digits_offset));
}

bool LocatedChannel::matches_name(const ChannelLabel& name) const {
  return matches_channel(name, label, is_bipolar) || (has_position && name == parse_channel_label(electrode.name));
}

bool LocatedChannel::matches_any_name(std::span<const std::string> names) const {
  return std::ranges::any_of(names, [&](const std::string& name) { return matches_name(parse_channel_label(name)); });
}

bool is_channel_selected(const LocatedChannel& channel, const DataParameters& data) {
  return !channel.matches_any_name(data.exclude_channels) &&
         (data.channels.empty() || channel.matches_any_name(data.channels));
}

ChannelLocator::ChannelLocator(const AnalysisContext& context, const DataParameters& data)
    : context_(context), data_(data) {
  if (data.positions.empty() || data.kind == DataKind::series) return;
  const auto table = context.open_table(data.positions);
  const auto positions = read_positions(table);
  check_position_scale(context, table, positions);
  for (std::size_t row = 0; row < table.get_row_count(); ++row) {
    const auto& name = table.get_text(row, table.get_column_index("name"));
    const auto label = parse_channel_label(name);
    const auto duplicate = std::ranges::find(custom_positions_, label, &std::pair<ChannelLabel, Electrode>::first);
    if (duplicate != custom_positions_.end() && duplicate->second.position != positions[row]) {
      throw InputError(table.format_location(row),
                       fmt::format("gives the channel \"{}\" a second position; keep one", name));
    }
    custom_positions_.push_back({label, {name, positions[row]}});
  }
}

std::optional<LocatedChannel> ChannelLocator::find_custom_position(const ChannelLabel& label, bool is_bipolar,
                                                                   WireScheme scheme) const {
  const auto match = std::ranges::find_if(
      custom_positions_, [&](const auto& entry) { return matches_channel(entry.first, label, is_bipolar); });
  if (match == custom_positions_.end()) return std::nullopt;
  auto electrode = match->second;
  const auto site =
      is_bipolar || is_wire_label(label.electrode, scheme) ? std::nullopt : find_electrode(label.electrode);
  if (site) electrode = {site->name, electrode.position, true};
  return LocatedChannel{.electrode = electrode,
                        .has_position = true,
                        .sort_key = {get_scalp_electrodes().size() + (match - custom_positions_.begin()), ""}};
}

LocatedRecording ChannelLocator::locate_channels(std::size_t row, const Recording& recording) const {
  const auto& channels = recording.layout.channels;
  std::vector<ChannelLabel> labels;
  labels.reserve(channels.size());
  for (const auto& channel : channels) labels.push_back(parse_channel_label(channel.label));
  // The labels of other sensors, such as the A1 to A248 of a magnetometer, are not wires of a cap.
  std::vector<ChannelLabel> eeg_labels;
  for (std::size_t index = 0; index < channels.size(); ++index) {
    if (!channels[index].is_non_eeg) eeg_labels.push_back(labels[index]);
  }
  LocatedRecording located_recording{.cap = data_.montage ? match_cap(eeg_labels, *data_.montage)
                                                          : detect_cap(eeg_labels)};
  const auto& cap = located_recording.cap;

  const auto find_on_cap = [&](const std::string& name) {
    return cap.montage ? get_cap_layout(*cap.montage).find_wire(name) : std::nullopt;
  };
  const auto find_by_name = [&](const std::string& name) -> std::optional<LocatedChannel> {
    if (auto custom_channel = find_custom_position({name, ""}, false, cap.scheme)) return custom_channel;
    auto electrode = find_on_cap(name);
    if (electrode && !data_.montage && !electrode->is_standard_site) return std::nullopt;
    if (!electrode && !is_wire_label(name, cap.scheme)) electrode = find_electrode(name);
    return electrode ? std::optional(make_located_channel(*electrode)) : std::nullopt;
  };

  ElectrodePositions measured_positions;
  std::map<std::string, std::string> table_names_by_label;
  const auto table_file = get_cell_path(context_.get_manifest_table(), row, "electrodes");
  const auto needs_table = [&](const ChannelLabel& label) {
    return can_be_scalp_electrode(label.electrode, cap.scheme) && !find_by_name(label.electrode);
  };
  if (!table_file.empty() && std::ranges::any_of(labels, needs_table)) {
    const auto table = context_.input_cache->load_table(table_file, data_.read_options.encoding);
    for (std::size_t table_row = 0; table_row < table.get_row_count(); ++table_row) {
      const auto& name = table.get_text(table_row, table.get_column_index("name"));
      const ChannelLabel label{normalize_channel_name(name), ""};
      if (needs_table(label) && std::ranges::count(labels, label.electrode, &ChannelLabel::electrode) > 0) {
        located_recording.uses_electrode_table = true;
      }
      table_names_by_label.emplace(label.electrode, name);
    }
    if (located_recording.uses_electrode_table) {
      measured_positions = read_electrode_table(table, cap);
      if (const auto sidecar = find_coordinate_system_file(table_file); !sidecar.empty())
        context_.input_cache->register_metadata(sidecar);
    }
    located_recording.uses_electrode_table = !measured_positions.empty();
  }
  if (!located_recording.uses_electrode_table) {
    ElectrodePositions head_positions;
    for (std::size_t index = 0; index < channels.size(); ++index) {
      const auto& position = channels[index].head_position_mm;
      if (!position) continue;
      head_positions.emplace(labels[index].electrode, Position{(*position)[0], (*position)[1], (*position)[2]});
      table_names_by_label.emplace(labels[index].electrode, channels[index].label);
      located_recording.uses_file_positions = located_recording.uses_file_positions || needs_table(labels[index]);
    }
    if (located_recording.uses_file_positions)
      measured_positions = fit_head_positions(recording.file, std::move(head_positions), cap);
  }
  const auto find_in_any_source = [&](const std::string& name) -> std::optional<LocatedChannel> {
    if (auto named_channel = find_by_name(name)) return named_channel;
    auto electrode = find_on_cap(name);
    if (const auto match = measured_positions.find(name);
        match != measured_positions.end() && can_be_scalp_electrode(name, cap.scheme)) {
      electrode = {electrode ? electrode->name : table_names_by_label.at(name), match->second};
    }
    return electrode ? std::optional(make_located_channel(*electrode)) : std::nullopt;
  };

  const auto is_bipolar = find_bipolar_channels(labels, [&](const std::string& name) {
    return can_be_scalp_electrode(name, cap.scheme) && find_in_any_source(name);
  });
  for (std::size_t index = 0; index < channels.size(); ++index) {
    const auto& label = labels[index];
    auto located_channel = find_custom_position(label, is_bipolar[index], cap.scheme);
    if (!located_channel) {
      located_channel = is_bipolar[index] ? make_bipolar_channel(*find_in_any_source(label.electrode),
                                                                 *find_in_any_source(label.reference))
                                          : find_in_any_source(label.electrode);
    }
    auto& channel = located_recording.channels.emplace_back(
        located_channel.value_or(LocatedChannel{.electrode = {channels[index].label}}));
    channel.label = label;
    channel.is_bipolar = is_bipolar[index];
    channel.is_non_eeg = is_non_eeg_channel(recording, channels[index], channel);
  }
  if (data_.montage) check_montage(recording, located_recording);
  return located_recording;
}

void ChannelLocator::check_montage(const Recording& recording, const LocatedRecording& located_recording) const {
  const auto& electrodes = get_cap_layout(*data_.montage).electrodes;
  const auto montage_name = get_enum_name(*data_.montage);
  if (!located_recording.cap.montage && !electrodes.empty() && !electrodes.front().is_standard_site) {
    throw InputError(recording.file.string(),
                     fmt::format("does not have the labels {} to {} of the montage {}; correct or remove data.montage",
                                 electrodes.front().name, electrodes.back().name, montage_name));
  }
  std::vector<std::string> unknown_labels;
  for (const auto& channel : located_recording.channels) {
    if (located_recording.cap.montage && !channel.has_position && !channel.is_non_eeg &&
        is_wire_label(channel.label.electrode, located_recording.cap.scheme) && is_channel_selected(channel, data_)) {
      unknown_labels.push_back(channel.electrode.name);
    }
  }
  if (unknown_labels.empty()) return;
  throw InputError(recording.file.string(),
                   fmt::format("has channels that are not in the montage {}: {}; correct data.montage or, if they were "
                               "not connected, list them in data.exclude_channels",
                               montage_name, format_truncated_list(unknown_labels, 8)));
}

void check_cap_is_known(const AnalysisContext& context, const Recording& recording,
                        const LocatedRecording& located_recording) {
  const auto& cap = located_recording.cap;
  std::vector<std::string> wire_labels;
  for (const auto& channel : located_recording.channels) {
    if (!is_wire_label(channel.label.electrode, cap.scheme)) continue;
    if (channel.has_position) return;
    wire_labels.push_back(channel.electrode.name);
  }
  if (wire_labels.empty()) return;
  const auto suggested_fix =
      cap.candidates.empty()
          ? "give"
          : fmt::format("set it to one of {}, or give", format_truncated_list(list_montage_names(cap.candidates)));
  throw InputError(
      context.format_location("data.montage"),
      fmt::format("the wire labels of {} ({}) do not identify its cap; {} the positions in data.positions or in the "
                  "manifest's column \"electrodes\", or rename the channels with data.channel_names",
                  recording.file.string(), format_truncated_list(wire_labels, 4), suggested_fix));
}

}  // namespace spikestudy
