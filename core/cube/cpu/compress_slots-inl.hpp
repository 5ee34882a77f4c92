// Converts a lane mask into a list of slots, for the update passes of the neuron models.
// Highway includes this file once for each instruction set, which requires the toggling include guard.

#if defined(SPIKESTUDY_COMPRESS_SLOTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPIKESTUDY_COMPRESS_SLOTS_INL
#undef SPIKESTUDY_COMPRESS_SLOTS_INL
#else
#define SPIKESTUDY_COMPRESS_SLOTS_INL
#endif

#include <array>

#include "history_table-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace spikestudy::HWY_NAMESPACE {

#if HWY_TARGET <= HWY_AVX3

/// Returns `first_slot` + i for each lane i that is set in `mask`, packed into the low lanes. The other lanes are
/// unspecified.
HWY_INLINE Vector compress_slot_indices(hn::Mask<Tag> mask, Vector first_slot) {
  return hn::Compress(hn::Add(first_slot, hn::Iota(d, 0)), mask);
}

#else  // Highway 1.0's Compress() is slow on these targets, because GCC copies its table on each call.

/// For each 8-bit mask, the positions of its set bits in ascending order.
constexpr auto set_bit_positions = [] {
  std::array<std::array<std::uint8_t, 8>, 256> positions{};
  for (std::size_t byte = 0; byte < positions.size(); ++byte) {
    for (std::uint8_t bit = 0, count = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) positions[byte][count++] = bit;
    }
  }
  return positions;
}();

HWY_INLINE Vector compress_slot_indices(hn::Mask<Tag> mask, Vector first_slot) {
  std::array<std::uint8_t, 8> mask_bytes{};
  hn::StoreMaskBits(d, mask, mask_bytes.data());
  return hn::Add(first_slot,
                 hn::PromoteTo(d, hn::LoadU(hn::Rebind<std::uint8_t, Tag>(), set_bit_positions[mask_bytes[0]].data())));
}

#endif

}  // namespace spikestudy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
