#include "signal_scan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace spikestudy {
namespace {

/// Scans channels of equal length for flat or non-finite values, and stops reading each one once its result is known.
class FaultScanner {
 public:
  FaultScanner(RecordingFile& recording, const std::string& path, std::vector<ChannelFault>& faults)
      : recording_(recording), path_(path), faults_(faults), states_(recording.layout.channels.size()) {}

  /// `ranges` are half-open intervals of time point indices.
  void scan_channels(std::vector<std::size_t> pending_channels,
                     std::span<const std::pair<std::size_t, std::size_t>> ranges) {
    const auto visit = [&](const Signal& chunk, std::size_t first_time_point) {
      std::size_t pending_count = 0;
      for (std::size_t i = 0; i < chunk.get_channel_count(); ++i) {
        if (!scan_chunk(pending_channels[i], chunk.get_channel(i), first_time_point))
          pending_channels[pending_count++] = pending_channels[i];
      }
      pending_channels.resize(pending_count);
    };
    std::size_t time_point_count = 0;
    for (const auto& [begin, end] : ranges) {
      read_in_chunks(recording_, pending_channels, begin, end, visit);
      time_point_count += end - begin;
    }
    for (const auto channel_index : pending_channels) {
      if (states_[channel_index].has_varied || time_point_count < 2) continue;
      add_fault(channel_index, true,
                {"", fmt::format("channel \"{}\" is flat; correct the recording",
                                 recording_.layout.channels[channel_index].label)});
    }
  }

 private:
  struct ChannelState {
    std::optional<double> first_value;
    bool has_varied = false;
  };

  /// Updates the channel's state with `values`. Returns true if the channel needs no further scanning.
  bool scan_chunk(std::size_t channel_index, std::span<const double> values, std::size_t first_time_point) {
    const auto non_finite = std::ranges::find_if(values, [](double value) { return !std::isfinite(value); });
    if (non_finite != values.end()) {
      add_fault(
          channel_index, false,
          recording_.diagnose_value(channel_index, first_time_point + (non_finite - values.begin()), *non_finite));
      return true;
    }
    auto& state = states_[channel_index];
    if (!state.first_value) state.first_value = values.front();
    state.has_varied = state.has_varied || recording_.layout.is_fmri ||
                       std::ranges::any_of(values, [&](double value) { return value != *state.first_value; });
    return state.has_varied && recording_.has_integer_values;
  }

  void add_fault(std::size_t channel_index, bool is_flat, Diagnostic diagnostic) {
    if (diagnostic.location.empty()) diagnostic.location = path_;
    faults_.push_back({channel_index, is_flat, std::move(diagnostic)});
  }

  RecordingFile& recording_;
  const std::string& path_;
  std::vector<ChannelFault>& faults_;
  std::vector<ChannelState> states_;
};

}  // namespace

Diagnostic RecordingFile::diagnose_value(std::size_t channel_index, std::size_t time_point, double value) const {
  const auto& channel = layout.channels[channel_index];
  const auto time_text =
      channel.rate_hz > 0 ? fmt::format(", at {:g} s,", static_cast<double>(time_point) / channel.rate_hz) : "";
  return {"", fmt::format("value {} of {} \"{}\"{} is {}; correct the recording", time_point + 1,
                          channel.position_mm ? "voxel" : "channel", channel.label, time_text,
                          std::isnan(value) ? "NaN" : "infinite")};
}

std::vector<std::vector<std::size_t>> group_channels_by_length(const RecordingLayout& layout) {
  std::map<std::size_t, std::vector<std::size_t>> groups_by_length;
  for (std::size_t c = 0; c < layout.channels.size(); ++c)
    groups_by_length[layout.channels[c].time_point_count].push_back(c);
  std::vector<std::vector<std::size_t>> groups;
  groups.reserve(groups_by_length.size());
  for (auto& entry : groups_by_length) groups.push_back(std::move(entry.second));
  return groups;
}

void read_in_chunks(RecordingFile& recording, const std::vector<std::size_t>& channel_indices, std::size_t begin,
                    std::size_t end, const std::function<void(const Signal&, std::size_t)>& visit) {
  constexpr std::size_t max_chunk_values = std::size_t{1} << 20;
  constexpr std::size_t first_chunk_length = 64;  // Small, because the first chunk is often sufficient.
  Signal chunk;
  for (std::size_t offset = begin; offset < end && !channel_indices.empty();) {
    const std::size_t chunk_length = std::min({offset == begin ? first_chunk_length : max_chunk_values, end - offset,
                                               1 + max_chunk_values / channel_indices.size()});
    if (chunk.get_channel_count() != channel_indices.size() || chunk.get_time_point_count() != chunk_length)
      chunk = Signal(channel_indices.size(), chunk_length);
    recording.read(channel_indices, offset, chunk);
    visit(chunk, offset);
    offset += chunk_length;
  }
}

std::vector<ChannelFault> find_channel_faults(RecordingFile& recording, const std::string& path, double from_s,
                                              std::optional<double> to_s) {
  std::vector<ChannelFault> faults;
  FaultScanner scanner(recording, path, faults);
  for (auto& group : group_channels_by_length(recording.layout)) {
    const auto& first_channel = recording.layout.channels[group.front()];
    const std::size_t scan_end = to_s ? first_channel.to_time_point(*to_s) : first_channel.time_point_count;
    std::vector<std::pair<std::size_t, std::size_t>> ranges;
    std::size_t begin = first_channel.to_time_point(from_s);
    for (const auto& span : recording.layout.bad_spans) {
      if (const auto end = std::min(first_channel.to_time_point(span.begin_s), scan_end); begin < end)
        ranges.emplace_back(begin, end);
      begin = std::max(begin, first_channel.to_time_point(span.end_s));
    }
    if (begin < scan_end) ranges.emplace_back(begin, scan_end);
    scanner.scan_channels(std::move(group), ranges);
  }
  std::ranges::sort(faults, {}, &ChannelFault::channel_index);
  return faults;
}

}  // namespace spikestudy
