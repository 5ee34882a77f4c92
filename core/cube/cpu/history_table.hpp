#pragma once

#include <array>
#include <cstdint>

#include "spikestudy/cube/kernel.hpp"

namespace spikestudy {

/// The exponent bias of an IEEE 754 single-precision float.
constexpr std::int32_t float_exponent_bias = 127;

/// A weight change for each of bits 0 to 30 of a spike history, in the two layouts that history_table-inl.hpp reads.
struct HistoryTable {
  HistoryTable() = default;
  /// `entries[k + 1]` is the change for bit k. `entries[0]` must be 0; it is the result for a history without spikes.
  explicit HistoryTable(const StdpTable& entries) : words(entries) {
    for (std::size_t byte_index = 0; byte_index < byte_planes.size(); ++byte_index) {
      for (std::size_t bit = 0; bit < stdp_window; ++bit)
        byte_planes[byte_index][bit] = static_cast<std::uint8_t>(entries[bit + 1] >> 8 * byte_index);
    }
  }

  /// A copy of `entries`, for lookup by 32-bit lane permutation or scalar load.
  alignas(64) StdpTable words{};
  /// `byte_planes[b][k]` is byte b of the change for bit k, for lookup by byte shuffle.
  alignas(64) std::array<std::array<std::uint8_t, stdp_window + 1>, sizeof(std::int32_t)> byte_planes{};
};

}  // namespace spikestudy
