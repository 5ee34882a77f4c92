// Iteration over the rows of a time step's spikes, one strip at a time, and access to the state of their targets.
// history_table-inl.hpp defines a strip.
// Highway includes this file once for each instruction set, which requires the toggling include guard.

#if defined(SPIKESTUDY_STRIPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPIKESTUDY_STRIPS_INL
#undef SPIKESTUDY_STRIPS_INL
#else
#define SPIKESTUDY_STRIPS_INL
#endif

#include <bit>
#include <span>
#include <type_traits>

#include "history_table-inl.hpp"
#include "kernel_state.hpp"

HWY_BEFORE_NAMESPACE();
namespace spikestudy::HWY_NAMESPACE {

/// The tag of a vector that covers at most one block.
constexpr hn::CappedTag<std::int32_t, slots_per_block> d_block;

HWY_INLINE void accumulate_block(std::int32_t* values, hn::Vec<decltype(d_block)> addend) {
  hn::Store(hn::Add(hn::Load(d_block, values), addend), d_block, values);
}

/// The `target_cache` entries for one vector of a strip. Each lane holds the spike history of the lane's target, and
/// the LTD for that target's age.
struct TargetState {
  Vector history;
  Vector depression;
};

/// A decoded task, and the lanes of its group to process.
struct Strip {
  /// Returns the first slot of the group's block at `block_position`, from 0 to 3. One rotation and one mask extract
  /// the 16-bit block index and multiply it by `slots_per_block`.
  HWY_INLINE std::size_t get_first_slot(std::size_t block_position) const {
    constexpr int block_bits = std::countr_zero(slots_per_block);
    return std::rotr(packed_block_indices, 16 * static_cast<int>(block_position) - block_bits) & 0xFFFF << block_bits;
  }
  HWY_INLINE std::int32_t* get_weights(std::size_t vector_index) const {
    return &group_weights->lanes[vector_index * vector_stride + first_lane];
  }

  GroupWeights* group_weights;
  const GroupTargets* targets;
  /// All four 16-bit block indices, read with one load, because the loops are limited by loads rather than by
  /// arithmetic.
  std::uint64_t packed_block_indices;
  /// The strip's first lane within each block. It is 0 unless a vector is narrower than a block.
  std::size_t first_lane;
  /// From 1 to `history_length` in training, and 0 in recall.
  std::size_t source_age;
};

// store_target_state() and load_target_state() write and read one vector's entries of KernelState::target_cache.
// add_to_potentials() adds one vector of weights to the potentials of its targets. With AVX-512 a vector covers two
// blocks, so each function accesses two cache lines or blocks.

#if HWY_TARGET <= HWY_AVX3

HWY_INLINE void store_target_state(const TargetState& target_state, std::int32_t* cache_line) {
  hn::Store(hn::ConcatLowerLower(d, target_state.depression, target_state.history), d, cache_line);
  hn::Store(hn::ConcatUpperUpper(d, target_state.depression, target_state.history), d, cache_line + lane_count);
}

HWY_INLINE TargetState load_target_state(const std::int32_t* target_cache, const Strip& strip,
                                         std::size_t vector_index) {
  const Vector low_block = hn::Load(d, target_cache + 2 * strip.get_first_slot(2 * vector_index));
  const Vector high_block = hn::Load(d, target_cache + 2 * strip.get_first_slot(2 * vector_index + 1));
  return {hn::ConcatLowerLower(d, high_block, low_block), hn::ConcatUpperUpper(d, high_block, low_block)};
}

HWY_INLINE void add_to_potentials(Vector weights, std::int32_t* potentials, const Strip& strip,
                                  std::size_t vector_index) {
  accumulate_block(potentials + strip.get_first_slot(2 * vector_index), hn::LowerHalf(d_block, weights));
  accumulate_block(potentials + strip.get_first_slot(2 * vector_index + 1), hn::UpperHalf(d_block, weights));
}

#else

HWY_INLINE void store_target_state(const TargetState& target_state, std::int32_t* cache_line) {
  hn::Store(target_state.history, d, cache_line);
  hn::Store(target_state.depression, d, cache_line + slots_per_block);
}

HWY_INLINE TargetState load_target_state(const std::int32_t* target_cache, const Strip& strip,
                                         std::size_t vector_index) {
  const std::int32_t* const cache_line = target_cache + 2 * strip.get_first_slot(vector_index) + strip.first_lane;
  return {hn::Load(d, cache_line), hn::Load(d, cache_line + slots_per_block)};
}

HWY_INLINE void add_to_potentials(Vector weights, std::int32_t* potentials, const Strip& strip,
                                  std::size_t vector_index) {
  accumulate_block(potentials + strip.get_first_slot(vector_index) + strip.first_lane, weights);
}

#endif

/// A task encodes one group to process as group index * `task_stride` + the source's age. The age is 0 in recall.
constexpr std::uint32_t task_stride = 64;
using TaskList = std::span<const std::uint32_t>;
/// Weights are usually not in the L1 cache, so they are prefetched this many tasks ahead.
constexpr std::size_t prefetch_distance = 12;
static_assert(prefetch_distance <= KernelState::list_padding);

/// Writes the tasks for `task_count` consecutive groups to `task_list`, starting with `first_task`. It always stores
/// one whole vector, which nearly always covers the row, so it may write beyond `task_count` entries.
HWY_INLINE void write_tasks(std::uint32_t first_task, std::uint32_t task_count, std::uint32_t* task_list) {
  constexpr hn::RebindToUnsigned<decltype(d_block)> d_list;
  const auto task_offsets = hn::Mul(hn::Iota(d_list, 0), hn::Set(d_list, task_stride));
  hn::StoreU(hn::Add(hn::Set(d_list, first_task), task_offsets), d_list, task_list);
  if (HWY_UNLIKELY(task_count > hn::Lanes(d_list))) {
    for (std::uint32_t i = 0; i < task_count; ++i) task_list[i] = first_task + i * task_stride;
  }
}

/// Calls `finish_strip(strip, prepare_strip(strip))` for each strip of `tasks`. The loop is software-pipelined: it
/// prepares the next strip before it finishes the current one, so that the CPU overlaps two short dependency chains.
/// `prepare_strip` must therefore not read what `finish_strip` writes. The loop reads up to `prefetch_distance` entries
/// beyond `tasks`, and prepares the first of them. Those entries are 0 or stale tasks, whose group indices are valid.
template <class PrepareStrip, class FinishStrip>
HWY_INLINE void for_each_strip(SynapseRows& rows, TaskList tasks, const PrepareStrip& prepare_strip,
                               const FinishStrip& finish_strip) {
  GroupWeights* const weights = rows.weights.data();
  const GroupTargets* const targets = rows.targets.data();
  for (std::size_t first_lane = 0; first_lane < slots_per_block && !tasks.empty(); first_lane += lane_count) {
    const auto make_strip = [&](std::size_t task) {
      const std::size_t group_index = task / task_stride;
      return Strip{weights + group_index, targets + group_index,
                   std::bit_cast<std::uint64_t>(targets[group_index].block_indices), first_lane, task % task_stride};
    };
    Strip strip = make_strip(tasks.front());
    auto prepared_values = prepare_strip(strip);
    const auto advance_pipeline = [&](const std::uint32_t& task) HWY_ATTR {
      const std::size_t prefetch_group_index = (&task)[prefetch_distance] / task_stride;
      __builtin_prefetch(&weights[prefetch_group_index].lanes.front());
      __builtin_prefetch(&weights[prefetch_group_index].lanes.back());
      __builtin_prefetch(&targets[prefetch_group_index]);
      const Strip next_strip = make_strip((&task)[1]);
      const auto next_prepared_values = prepare_strip(next_strip);
      finish_strip(strip, prepared_values);
      strip = next_strip;
      prepared_values = next_prepared_values;
    };
    if constexpr (std::is_null_pointer_v<decltype(prepared_values)>) {  // Unrolling helps only the short delivery loop.
      HWY_UNROLL(4)
      for (const std::uint32_t& task : tasks) advance_pipeline(task);
    } else {
      for (const std::uint32_t& task : tasks) advance_pipeline(task);
    }
  }
}

}  // namespace spikestudy::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
