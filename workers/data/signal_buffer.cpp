#include "signal_buffer.hpp"

#include <algorithm>
#include <numeric>

namespace spikestudy {

SignalBuffer::SignalBuffer(std::size_t channel_count, std::vector<std::size_t> block_lengths, bool use_memory)
    : channel_count_(channel_count), block_lengths_(std::move(block_lengths)), block_offsets_{0} {
  for (const auto length : block_lengths_) block_offsets_.push_back(block_offsets_.back() + channel_count * length);
  if (use_memory) {
    values_.resize(block_offsets_.back());
  } else {
    file_ = std::make_unique<ScratchFile>();
  }
}

std::size_t SignalBuffer::compute_size_bytes(std::size_t channel_count, std::span<const std::size_t> block_lengths) {
  return channel_count * std::accumulate(block_lengths.begin(), block_lengths.end(), std::size_t{0}) * sizeof(double);
}

std::span<const double> SignalBuffer::read(std::size_t block_index, std::size_t channel_index, IndexRange range,
                                           std::vector<double>& buffer) const {
  if (!file_) return std::span(values_).subspan(get_offset(block_index, channel_index, range.begin), range.size());
  buffer.resize(range.size());
  copy(block_index, channel_index, range.begin, buffer);
  return buffer;
}

void SignalBuffer::copy(std::size_t block_index, std::size_t channel_index, std::size_t first_time_index,
                        std::span<double> destination) const {
  const std::size_t offset = get_offset(block_index, channel_index, first_time_index);
  if (file_) return file_->read(offset * sizeof(double), std::as_writable_bytes(destination));
  std::copy_n(values_.data() + offset, destination.size(), destination.begin());
}

void SignalBuffer::write(std::size_t block_index, std::size_t channel_index, std::size_t first_time_index,
                         std::span<const double> values) {
  const std::size_t offset = get_offset(block_index, channel_index, first_time_index);
  if (file_) return file_->write(offset * sizeof(double), std::as_bytes(values));
  std::ranges::copy(values, values_.data() + offset);
}

}  // namespace spikestudy
