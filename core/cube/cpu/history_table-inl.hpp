// Vectorized HistoryTable lookup for the four blocks of a group. Shuffles look up all four in the time of one gather.
// Highway includes this file once for each instruction set, which requires the toggling include guard.

#if defined(SPIKESTUDY_HISTORY_TABLE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPIKESTUDY_HISTORY_TABLE_INL
#undef SPIKESTUDY_HISTORY_TABLE_INL
#else
#define SPIKESTUDY_HISTORY_TABLE_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "history_table.hpp"
#include "synapse_rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace spikestudy::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// A vector has one int32 lane per slot. It covers two blocks with AVX-512, one block with AVX2, and a fraction of a
/// block on narrower targets.
#if HWY_TARGET <= HWY_AVX3
using Tag = hn::FixedTag<std::int32_t, 2 * slots_per_block>;
#else
using Tag = hn::CappedTag<std::int32_t, slots_per_block>;
#endif
using Vector = hn::Vec<Tag>;
constexpr Tag d;
constexpr hn::RebindToUnsigned<Tag> du;
constexpr std::size_t lane_count = hn::MaxLanes(d);

/// A strip is the set of a group's lanes that is looked up together. If a vector covers at least one block, the strip
/// is the whole group. Otherwise it is the same `lane_count` lanes of each of the four blocks, starting at
/// `first_lane`. A strip consists of `vectors_per_strip` vectors, which start `vector_stride` lanes apart.
constexpr std::size_t vector_stride = std::max<std::size_t>(lane_count, slots_per_block);
constexpr std::size_t vectors_per_strip = lanes_per_group / vector_stride;

struct StripVectors {
  Vector vectors[vectors_per_strip];
};

/// Returns the bits of `history` converted to float. For a positive `history`, the exponent field is the index of its
/// highest set bit plus `float_exponent_bias`; for 0 it is 0. Rounding cannot carry into the exponent, because a cube
/// neuron never fires in two consecutive steps, so no two adjacent bits are set.
HWY_INLINE Vector to_float_bits(Vector history) {
  return hn::BitCast(d, hn::ConvertTo(hn::RebindToFloat<Tag>(), history));
}
HWY_INLINE Vector extract_exponents(Vector history) { return hn::ShiftRight<23>(to_float_bits(history)); }

// Each of the three implementations below defines the same two functions.
//
// find_highest_bits(lane_mask, first_lane, get_history) finds the highest set bit in each lane of the strip that starts
// at `first_lane`. `get_history(vector_index)` returns the strip's masked histories, which must not be negative. Lane i
// of the group is treated as 0 unless bit i of `lane_mask` is set. The format of the result depends on the
// implementation, and only lookup_entries() reads it.
//
// lookup_entries<entry_bytes>(table, indices, consume) calls `consume(vector_index, changes)` for each vector of the
// strip. Each lane of `changes` holds the entry of `table` for that lane's highest bit, or 0 if no bit was set. All
// entries must fit in `entry_bytes` bytes, which is 2 or 4.

#if HWY_TARGET <= HWY_AVX3  // AVX-512: two vectors hold all 32 entries of the table.

/// Each lane of the result is an index into HistoryTable::words: the highest bit plus 1, or 0 for none.
template <class GetHistory>
HWY_INLINE StripVectors find_highest_bits(std::uint32_t lane_mask, std::size_t, const GetHistory& get_history) {
  StripVectors indices;
  for (std::size_t vector_index = 0; vector_index < vectors_per_strip; ++vector_index) {
    const std::uint64_t vector_mask_bits = lane_mask >> vector_index * lane_count;
    const auto vector_mask = hn::LoadMaskBits(d, reinterpret_cast<const std::uint8_t*>(&vector_mask_bits));
    const Vector entry_index =
        hn::Sub(extract_exponents(get_history(vector_index)), hn::Set(d, float_exponent_bias - 1));
    indices.vectors[vector_index] = hn::IfThenElseZero(vector_mask, hn::Max(entry_index, hn::Zero(d)));
  }
  return indices;
}

template <std::size_t entry_bytes, class Consumer>
HWY_INLINE void lookup_entries(const HistoryTable& table, const StripVectors& indices, const Consumer& consume) {
  const Vector low_entries = hn::Load(d, table.words.data()),
               high_entries = hn::Load(d, table.words.data() + lane_count);
  const Vector last_lane = hn::Set(d, lane_count - 1);
  for (std::size_t vector_index = 0; vector_index < vectors_per_strip; ++vector_index) {
    const Vector index = indices.vectors[vector_index];
    const auto lane_indices = hn::IndicesFromVec(d, hn::And(index, last_lane));
    consume(vector_index, hn::IfThenElse(hn::Gt(index, last_lane), hn::TableLookupLanes(high_entries, lane_indices),
                                         hn::TableLookupLanes(low_entries, lane_indices)));
  }
}

#elif HWY_TARGET != HWY_SCALAR  // Byte shuffles look up the four vectors of a strip at once.

constexpr hn::Repartition<std::int8_t, Tag> d8;
constexpr hn::Repartition<std::uint16_t, Tag> d16;

/// Returns one int8 per lane of the strip: the highest bit, from 0 to 30, or a negative value for none.
template <class GetHistory>
HWY_INLINE auto find_highest_bits(std::uint32_t lane_mask, std::size_t first_lane, const GetHistory& get_history) {
  const auto pack_upper_halves = [&](std::size_t low_vector_index, std::size_t high_vector_index) HWY_ATTR {
    return hn::OddEven(hn::BitCast(d16, to_float_bits(get_history(high_vector_index))),
                       hn::BitCast(d16, hn::ShiftRight<16>(to_float_bits(get_history(low_vector_index)))));
  };
  // Pack the exponent of the group's block b into byte b of each 32-bit lane, and subtract the bias. A history of 0
  // gives a negative byte.
  const auto even_block_exponents = hn::ShiftRight<7>(pack_upper_halves(0, 2));
  const auto odd_block_exponents = hn::And(hn::ShiftLeft<1>(pack_upper_halves(1, 3)), hn::Set(d16, 0xFF00));
  const auto bit_indices =
      hn::Sub(hn::BitCast(d8, hn::Or(even_block_exponents, odd_block_exponents)), hn::Set(d8, float_exponent_bias));

  // Byte b of `lane_mask` has one bit per lane of block b. Bytes whose bit is clear are set to -1.
  alignas(32) static constexpr std::int32_t lane_bit_masks[]{0x01010101, 0x02020202, 0x04040404, 0x08080808,
                                                             0x10101010, 0x20202020, 0x40404040, ~0x7F7F7F7F};
  const Vector mask_bytes =
      hn::And(hn::Set(d, static_cast<std::int32_t>(lane_mask)), hn::Load(d, lane_bit_masks + first_lane));
  const auto masked_out_bytes = hn::VecFromMask(d8, hn::Eq(hn::BitCast(d8, mask_bytes), hn::Zero(d8)));

  // Transpose the 4 x 4 bytes of each 128 bits, so that the interleaving in lookup_entries() yields one vector per
  // block.
  alignas(16) static constexpr std::int8_t block_major_order[]{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
  return hn::TableLookupBytes(hn::Or(bit_indices, masked_out_bytes), hn::LoadDup128(d8, block_major_order));
}

template <std::size_t entry_bytes, class Consumer>
HWY_INLINE void lookup_entries(const HistoryTable& table, hn::Vec<decltype(d8)> bit_indices, const Consumer& consume) {
  // A shuffle selects among 16 bytes and returns 0 for a negative index, so each 32-byte plane takes two shuffles.
  const auto low_half_indices = hn::Or(bit_indices, hn::VecFromMask(d8, hn::Gt(bit_indices, hn::Set(d8, 15))));
  const auto high_half_indices = hn::SaturatedSub(bit_indices, hn::Set(d8, 16));
  const auto lookup_byte_plane = [&](std::size_t byte_index) HWY_ATTR {
    const auto* entries = reinterpret_cast<const std::int8_t*>(table.byte_planes[byte_index].data());
    return hn::Or(hn::TableLookupBytesOr0(hn::LoadDup128(d8, entries), low_half_indices),
                  hn::TableLookupBytesOr0(hn::LoadDup128(d8, entries + 16), high_half_indices));
  };
  const auto consume_block_pair = [&](std::size_t block_position, auto low_halves, auto high_halves) HWY_ATTR {
    consume(block_position,
            hn::BitCast(d, hn::InterleaveLower(d16, hn::BitCast(d16, low_halves), hn::BitCast(d16, high_halves))));
    consume(block_position + 1,
            hn::BitCast(d, hn::InterleaveUpper(d16, hn::BitCast(d16, low_halves), hn::BitCast(d16, high_halves))));
  };
  const auto byte0 = lookup_byte_plane(0), byte1 = lookup_byte_plane(1), byte2 = lookup_byte_plane(2),
             byte3 = lookup_byte_plane(3);
  consume_block_pair(0, hn::InterleaveLower(d8, byte0, byte1),
                     entry_bytes == 2 ? hn::Zero(d8) : hn::InterleaveLower(d8, byte2, byte3));
  consume_block_pair(2, hn::InterleaveUpper(d8, byte0, byte1),
                     entry_bytes == 2 ? hn::Zero(d8) : hn::InterleaveUpper(d8, byte2, byte3));
}

#else  // Highway's scalar vectors cannot be repartitioned into bytes.

template <class GetHistory>
HWY_INLINE auto find_highest_bits(std::uint32_t lane_mask, std::size_t first_lane, const GetHistory& get_history) {
  std::array<std::int32_t, vectors_per_strip> indices{};
  for (std::size_t vector_index = 0; vector_index < vectors_per_strip; ++vector_index) {
    if ((lane_mask >> (vector_index * vector_stride + first_lane) & 1) == 0) continue;
    indices[vector_index] =
        std::max(hn::GetLane(extract_exponents(get_history(vector_index))) - (float_exponent_bias - 1), 0);
  }
  return indices;
}

template <std::size_t entry_bytes, class Consumer>
HWY_INLINE void lookup_entries(const HistoryTable& table, std::array<std::int32_t, vectors_per_strip> indices,
                               const Consumer& consume) {
  for (std::size_t vector_index = 0; vector_index < vectors_per_strip; ++vector_index)
    consume(vector_index, hn::Set(d, table.words[indices[vector_index]]));
}

#endif

}  // namespace spikestudy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
