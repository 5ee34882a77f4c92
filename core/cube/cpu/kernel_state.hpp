#pragma once

// The mutable state and the STDP tables of the CPU kernel. Per-source arrays have one int32 lane per source.
//
// Integer ranges. Weights, potentials and STDP table entries are int32 fixed-point values in which 2^24 represents 1. A
// plastic weight is in [0, cap]. Any other weight is constant and may be negative. Table entries are not negative.
// can_overflow() is false, so a weight plus a table entry fits in int32, as does a potential below the threshold plus
// one step's input. The potential of a slot that fires is reset only in the next step, so it may wrap around in
// between; that value is discarded.

#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "aligned_array.hpp"
#include "history_table.hpp"
#include "input_drive.hpp"
#include "spikestudy/cube/kernel.hpp"
#include "synapse_rows.hpp"

namespace spikestudy {

/// The number of bits in a spike history. Once the UpdatePass has run in step t, bit k of a source's history is set if
/// the source fired in step t - k. Bit 0 is the current step, and bit 31 is the sign bit.
constexpr std::int32_t history_length = 32;
static_assert(history_length == stdp_window + 1);

/// Returns a mask of bits 0 to `bit_count` - 1, for a `bit_count` from 0 to 32.
constexpr std::int32_t make_low_bit_mask(std::size_t bit_count) {
  return static_cast<std::int32_t>((1LL << bit_count) - 1);
}

/// Returns a source's age: the number of steps since its last spike before the current step, from 1 to 31, or
/// `history_length` if `history` has no such spike. Bit 0 is ignored.
constexpr std::uint32_t get_age(std::int32_t history) { return std::countr_zero(history & ~1U); }

/// The masks and the table that a source of one age applies to the histories of its targets. In those histories, bit
/// `age` is the step of the source's previous spike, and bit 0 is the current step.
struct StdpAgeEntry {
  /// The LTP for a target whose earliest spike since the source's previous spike is at bit k: the potentiation for the
  /// delay `age` - k, and 0 for k = `age`. All 0 if `age` exceeds `stdp_window`.
  HistoryTable potentiation;
  /// Bits 0 to `age`: the target spikes that determine the pending LTP. 0 if `age` is `stdp_window` or more, because
  /// apply_pending_ltp has then already applied it.
  std::int32_t pending_ltp_mask = 0;
  /// Bits 1 to `age` - 1: the steps strictly between the source's previous spike and the current step. LTD applies if
  /// the target fired in any of them.
  std::int32_t post_spike_mask = 0;
};

/// The STDP tables of a Dynamics, rearranged for lookup by history bit.
struct StdpTables {
  explicit StdpTables(const Dynamics& dynamics);

  /// Indexed by the source's age, from 1 to `history_length`. Entry 0 is unused.
  std::array<StdpAgeEntry, history_length + 1> entries_by_age;
  /// The LTD by the target's age. It is looked up with the lowest set bit of `history >> 1`, in which bit k is a delay
  /// of k + 1 steps.
  HistoryTable depression;
};

struct KernelState {
  enum class Mode { training, recall };
  /// Extra entries at the end of each spike list and task list, because passes store whole vectors and read ahead.
  static constexpr std::size_t list_padding = 32;

  KernelState(const Cube& cube, const Dynamics& dynamics, Mode mode);
  /// Resets the potentials, histories and `model_variables`, for a new sample. The weights are kept.
  void reset();
  std::size_t get_source_count() const { return rows.row_by_source.size(); }
  std::size_t get_list_capacity() const {
    return ceil_div(get_source_count(), lanes_per_group) * lanes_per_group + list_padding;
  }
  /// Returns a buffer for the sources that fire in one step. Training has `history_length` buffers, and recall has one.
  std::uint32_t* get_spike_list(std::size_t list_index) { return &spike_lists[list_index * get_list_capacity()]; }

  SynapseRows rows;
  /// Present if the inputs are antisymmetric. The rows of the input neurons are then empty.
  std::optional<InputDrive> input_drive;
  /// Per slot, the drive of the current step, which the UpdatePass delivers. Null without `input_drive`.
  const std::int32_t* step_drives = nullptr;
  /// The number of sources that have a history, rounded up to a multiple of `lanes_per_group`: the slots in recall, and
  /// the slots and input neurons in training.
  std::size_t history_count;
  /// Indexed by slot.
  AlignedArray<std::int32_t> potentials;
  std::int32_t* histories;  ///< Indexed by source. Shares the allocation of `potentials`.
  /// Training only. One 64-byte cache line per block, starting at index 2 * (the block's first slot): the histories of
  /// its 8 slots, then the LTD for the age of each of them.
  AlignedArray<std::int32_t> target_cache;
  AlignedArray<std::uint32_t> spike_lists;
  std::vector<std::uint32_t> delivery_tasks, learning_tasks;  ///< Scratch buffers; see `task_stride`.
  std::size_t delivered_group_count = 0;                      ///< The total over all calls of deliver_spikes.
  /// Per slot, the threshold minus 1 and the leak. Null if the cube has no Cube::neuron_factors.
  AlignedArray<std::int32_t> max_subthresholds, leaks;
  /// The result of NeuronModel::make_initial_variables, and its copy that the UpdatePass modifies.
  std::vector<float> initial_model_variables;
  AlignedArray<float> model_variables;
};

}  // namespace spikestudy
