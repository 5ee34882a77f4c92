#pragma once

#include <filesystem>
#include <fstream>
#include <span>
#include <string>

#include "spikestudy/signal/signal.hpp"

namespace spikestudy {

/// The layout of the raw numbers in a binary data file. A frame is one time point of all channels.
struct BinaryLayout {
  enum class Type { int16, uint16, int32, float32 };

  Type type = Type::int16;
  bool is_big_endian = false;
  std::size_t byte_offset = 0;
  std::size_t channel_count = 0;
  /// The number of consecutive values of one channel: 1 if multiplexed, and the channel's length if vectorised.
  std::size_t block_length = 1;

  std::size_t get_value_bytes() const { return type == Type::int16 || type == Type::uint16 ? 2 : 4; }
  std::size_t get_frame_bytes() const { return channel_count * get_value_bytes(); }
};

class BinaryReader {
 public:
  BinaryReader(const std::filesystem::path& file, BinaryLayout layout);

  /// Like RecordingFile::read(), but without scaling the stored numbers.
  void read(std::span<const std::size_t> channel_indices, std::size_t first_time_point, Signal& signal);

 private:
  void read_multiplexed(std::span<const std::size_t> channel_indices, std::size_t first_time_point, Signal& signal);
  void read_blocks(std::span<const std::size_t> channel_indices, std::size_t first_time_point, Signal& signal);
  void load_values(std::size_t first_value_index, std::size_t value_count);
  /// Converts every `stride`th value in `buffer_`, starting at `first_index`, into `values`.
  void decode_buffer(std::size_t first_index, std::size_t stride, std::span<double> values) const;

  std::string path_;
  std::ifstream stream_;
  BinaryLayout layout_;
  std::string buffer_;
};

}  // namespace spikestudy
