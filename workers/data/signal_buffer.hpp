#pragma once

#include <memory>

#include "runtime/scratch_file.hpp"
#include "spikestudy/workers/dataset.hpp"

namespace spikestudy {

/// The multichannel signal of a recording's continuous blocks, in memory or in a scratch file.
class SignalBuffer {
 public:
  /// `block_lengths` has the number of time points of each block. Every value must be written before it is read.
  SignalBuffer(std::size_t channel_count, std::vector<std::size_t> block_lengths, bool use_memory);
  static std::size_t compute_size_bytes(std::size_t channel_count, std::span<const std::size_t> block_lengths);

  std::size_t get_channel_count() const { return channel_count_; }
  const std::vector<std::size_t>& get_block_lengths() const { return block_lengths_; }
  std::size_t get_size_bytes() const { return compute_size_bytes(channel_count_, block_lengths_); }
  bool is_in_memory() const { return !file_; }

  /// The returned view is valid until this object is destroyed or `buffer` is modified.
  std::span<const double> read(std::size_t block_index, std::size_t channel_index, IndexRange range,
                               std::vector<double>& buffer) const;
  void copy(std::size_t block_index, std::size_t channel_index, std::size_t first_time_index,
            std::span<double> destination) const;
  void write(std::size_t block_index, std::size_t channel_index, std::size_t first_time_index,
             std::span<const double> values);

 private:
  std::size_t get_offset(std::size_t block_index, std::size_t channel_index, std::size_t time_index) const {
    return block_offsets_[block_index] + channel_index * block_lengths_[block_index] + time_index;
  }

  std::size_t channel_count_;
  std::vector<std::size_t> block_lengths_;
  std::vector<std::size_t> block_offsets_;
  std::vector<double> values_;
  std::unique_ptr<ScratchFile> file_;
};

}  // namespace spikestudy
