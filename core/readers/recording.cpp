#include "spikestudy/readers/recording.hpp"

#include <algorithm>
#include <cmath>

#include "spikestudy/readers/reader.hpp"

namespace spikestudy {

std::size_t RecordingChannel::to_time_point(double time_s) const {
  return static_cast<std::size_t>(std::clamp(std::round(time_s * rate_hz), 0.0, static_cast<double>(time_point_count)));
}

RecordingLayout describe_recording(const std::filesystem::path& file, const ReadOptions& options) {
  return RecordingReader(file, options).read_layout();
}

Signal read_recording(const std::filesystem::path& file, const ReadOptions& options,
                      std::span<const std::size_t> channel_indices) {
  return RecordingReader(file, options).read(channel_indices);
}

}  // namespace spikestudy
