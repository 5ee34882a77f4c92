#pragma once

// Scans the values of an open file with bounded memory.

#include <functional>

#include "recording_file.hpp"

namespace spikestudy {

/// Returns groups of the indices of channels that have equal lengths, and can therefore be read together.
std::vector<std::vector<std::size_t>> group_channels_by_length(const RecordingLayout& layout);

/// Reads the time points [`begin`, `end`) in chunks of bounded size, and calls `visit` with each chunk and the index of
/// its first time point. `visit` may remove elements from `channel_indices` to stop reading those channels.
void read_in_chunks(RecordingFile& recording, const std::vector<std::size_t>& channel_indices, std::size_t begin,
                    std::size_t end, const std::function<void(const Signal&, std::size_t)>& visit);

/// Implements RecordingReader::find_faults(). `path` is the default location of the diagnostics.
std::vector<ChannelFault> find_channel_faults(RecordingFile& recording, const std::string& path, double from_s,
                                              std::optional<double> to_s);

}  // namespace spikestudy
