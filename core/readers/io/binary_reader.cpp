#include "binary_reader.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "spikestudy/common/error.hpp"
#include "spikestudy/common/files.hpp"
#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

template <class T>
void decode_as(const char* bytes, std::size_t stride, std::span<double> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    T value;
    std::memcpy(&value, bytes + i * stride * sizeof value, sizeof value);
    values[i] = value;
  }
}

}  // namespace

BinaryReader::BinaryReader(const std::filesystem::path& file, BinaryLayout layout)
    : path_(file.string()), stream_(open_file(file)), layout_(layout) {}

void BinaryReader::read(std::span<const std::size_t> channel_indices, std::size_t first_time_point, Signal& signal) {
  if (layout_.block_length == 1) {
    read_multiplexed(channel_indices, first_time_point, signal);
  } else {
    read_blocks(channel_indices, first_time_point, signal);
  }
}

void BinaryReader::read_multiplexed(std::span<const std::size_t> channel_indices, std::size_t first_time_point,
                                    Signal& signal) {
  constexpr std::size_t chunk_bytes = 1 << 16;
  for (std::size_t read_count = 0; read_count < signal.get_time_point_count();) {
    const std::size_t count =
        std::min(signal.get_time_point_count() - read_count, 1 + chunk_bytes / layout_.get_frame_bytes());
    load_values((first_time_point + read_count) * layout_.channel_count, count * layout_.channel_count);
    for (std::size_t i = 0; i < channel_indices.size(); ++i) {
      decode_buffer(channel_indices[i], layout_.channel_count, signal.get_channel(i).subspan(read_count, count));
    }
    read_count += count;
  }
}

void BinaryReader::read_blocks(std::span<const std::size_t> channel_indices, std::size_t first_time_point,
                               Signal& signal) {
  const std::size_t block_length = layout_.block_length;
  for (std::size_t read_count = 0; read_count < signal.get_time_point_count();) {
    const std::size_t time_point = first_time_point + read_count;
    const std::size_t count =
        std::min(signal.get_time_point_count() - read_count, block_length - time_point % block_length);
    for (std::size_t i = 0; i < channel_indices.size(); ++i) {
      load_values((time_point / block_length * layout_.channel_count + channel_indices[i]) * block_length +
                      time_point % block_length,
                  count);
      decode_buffer(0, 1, signal.get_channel(i).subspan(read_count, count));
    }
    read_count += count;
  }
}

void BinaryReader::load_values(std::size_t first_value_index, std::size_t value_count) {
  const std::size_t value_bytes = layout_.get_value_bytes();
  buffer_.resize(value_count * value_bytes);
  stream_.seekg(static_cast<std::streamoff>(layout_.byte_offset + first_value_index * value_bytes));
  if (!stream_.read(buffer_.data(), std::ssize(buffer_)))
    throw InputError(path_, "ended unexpectedly while its values were read");
  if (layout_.is_big_endian) {
    for (std::size_t i = 0; i < value_count; ++i)
      std::ranges::reverse(std::span(buffer_).subspan(i * value_bytes, value_bytes));
  }
  report_progress();
}

void BinaryReader::decode_buffer(std::size_t first_index, std::size_t stride, std::span<double> values) const {
  constexpr std::array decoders{decode_as<std::int16_t>, decode_as<std::uint16_t>, decode_as<std::int32_t>,
                                decode_as<float>};
  decoders[static_cast<std::size_t>(layout_.type)](&buffer_[first_index * layout_.get_value_bytes()], stride, values);
}

}  // namespace spikestudy
