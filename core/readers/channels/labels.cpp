#include "labels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "events/triggers.hpp"
#include "spikestudy/common/text.hpp"
#include "text/tokenize.hpp"

namespace spikestudy {
namespace {

void set_label(RecordingChannel& channel, const std::string& label) {
  if (channel.stored_label.empty()) channel.stored_label = channel.label;
  channel.label = label;
}

/// Returns "fp1" for labels such as "EEG Fp1-Ref".
std::string get_electrode_name(const std::string& label) {
  const auto lowercase_label = to_lowercase(label);
  std::string_view name = lowercase_label;
  if (name.starts_with("eeg ")) name.remove_prefix(4);
  return normalize_label(consume_token(name, '-'));
}

/// Whether `channels` already have most of `names`, and some at other indices.
bool has_names_in_other_order(std::span<RecordingChannel* const> channels, std::span<const std::string> names) {
  std::map<std::string, std::size_t> indices;
  for (std::size_t c = 0; c < channels.size(); ++c) indices.emplace(get_electrode_name(channels[c]->label), c);
  std::size_t match_count = 0;
  bool is_reordered = false;
  for (std::size_t c = 0; c < names.size(); ++c) {
    const auto name = get_electrode_name(names[c]);
    if (!indices.contains(name)) continue;
    ++match_count;
    is_reordered = is_reordered || name != get_electrode_name(channels[c]->label);
  }
  return is_reordered && 2 * match_count > names.size();
}

}  // namespace

std::string normalize_label(std::string_view label) {
  auto name = to_lowercase(label);
  std::erase_if(name, [](char character) {
    return (character < 'a' || character > 'z') && (character < '0' || character > '9');
  });
  return name;
}

void apply_channel_names(RecordingLayout& layout, const ReadOptions& options) {
  const auto& names = options.channel_names;
  if (names.empty()) return;
  std::vector<RecordingChannel*> channels;
  channels.reserve(layout.channels.size());
  for (auto& channel : layout.channels) channels.push_back(&channel);
  // `names` may omit the trigger channels, or both those and the channels that are not voltages.
  if (channels.size() != names.size()) {
    std::erase_if(channels, [&](auto* channel) { return is_trigger_channel(channel->label, options.trigger_channel); });
  }
  const std::size_t signal_count = channels.size();
  if (channels.size() != names.size()) std::erase_if(channels, [](auto* channel) { return channel->unit != "uV"; });

  if (channels.size() != names.size()) {
    layout.unused_options.push_back(
        {"channel_names", fmt::format("has {} channels, but channel_names has {} names; give one name per channel, or "
                                      "use rename_channels",
                                      signal_count, names.size())});
  } else if (has_names_in_other_order(channels, names)) {
    layout.unused_options.push_back({"channel_names",
                                     "already has the labels in channel_names, in another order; remove channel_names, "
                                     "or exchange labels with rename_channels"});
  } else {
    for (std::size_t c = 0; c < names.size(); ++c) set_label(*channels[c], names[c]);
  }
}

void apply_channel_renames(RecordingLayout& layout, const ReadOptions& options) {
  if (options.rename_channels.empty()) return;
  std::vector<std::string> labels;
  labels.reserve(layout.channels.size());
  for (const auto& channel : layout.channels) labels.push_back(channel.label);
  std::vector<std::size_t> renamed_indices;
  for (const auto& [old_label, new_label] : options.rename_channels) {
    auto match = std::ranges::find(labels, old_label);
    if (match == labels.end()) match = std::ranges::find(labels, to_lowercase(old_label), to_lowercase);
    if (match == labels.end()) {
      layout.unused_options.push_back(
          {"rename_channels." + old_label, fmt::format("has no channel \"{}\", which is listed in rename_channels; {}",
                                                       old_label, format_suggestion(old_label, labels))});
      continue;
    }
    set_label(layout.channels[renamed_indices.emplace_back(match - labels.begin())], new_label);
  }
  for (const auto index : renamed_indices) {
    const auto& label = layout.channels[index].label;
    if (std::ranges::count(layout.channels, label, &RecordingChannel::label) == 1) continue;
    throw InputError("", fmt::format("rename_channels gives two channels the label \"{}\"; rename both", label));
  }
}

}  // namespace spikestudy
