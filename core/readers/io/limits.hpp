#pragma once

// Size limits, far above realistic values, that reject a file before it is read. docs/formats.md documents them.

#include <filesystem>
#include <string>

namespace spikestudy {

constexpr std::size_t max_recording_channels = 100'000;
constexpr std::size_t max_selected_voxels = 2'000'000;  ///< After masking.
constexpr std::size_t max_grid_voxels = 50'000'000;     ///< Per volume, before masking.
constexpr std::size_t max_recording_time_points = 500'000'000;
constexpr std::size_t max_text_bytes = std::size_t{1} << 30;

/// Throws an InputError without a location if `channel_count` exceeds `max_recording_channels`.
void check_channel_count(std::size_t channel_count);

/// Like read_file(), but throws InputError if `file` is larger than `max_text_bytes`.
std::string read_text_file(const std::filesystem::path& file);

}  // namespace spikestudy
