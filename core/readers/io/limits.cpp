#include "limits.hpp"

#include <fmt/format.h>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"

namespace spikestudy {

void check_channel_count(std::size_t channel_count) {
  if (channel_count <= max_recording_channels) return;
  throw InputError("", fmt::format("has {} channels, and the limit is {}", channel_count, max_recording_channels));
}

std::string read_text_file(const std::filesystem::path& file) {
  std::error_code size_error;  // Ignored: a pipe has no size, and read_file() reports a missing file.
  if (const auto file_bytes = std::filesystem::file_size(file, size_error);
      !size_error && file_bytes > max_text_bytes) {
    throw InputError(file.string(),
                     fmt::format("has {} bytes, and the limit for text is {} GiB; convert the recording to EDF or "
                                 "binary BrainVision",
                                 file_bytes, max_text_bytes >> 30));
  }
  return read_file(file);
}

}  // namespace spikestudy
