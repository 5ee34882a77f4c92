#pragma once

// The CPU kernel's layout of the weight matrix: block-sparse rows, with one row per source.
//
//   slot    The index of a cube neuron in the kernel's arrays. Slots are ordered by spatial locality.
//   source  A presynaptic index: a slot, or `slot_count` plus the index of an input neuron.
//   block   8 consecutive slots, starting at a multiple of 8. Its neurons are close together in space.
//   row     The outgoing synapses of one source: 8 int32 weights for each block that contains a target.
//   group   4 blocks of one row, which need not be adjacent. Rows are padded to whole groups.
//   lane    One of a group's 32 weights. The target of lane i is slot 8 * block_indices[i / 8] + i % 8.
//
// A neuron's targets are close together, so a typical row of 33 synapses covers about 12 blocks, and delivering a spike
// takes one vector addition per block, with no scatter. All groups have the same size, so the work of a time step is a
// flat list of groups, with no mispredicted branch at the end of each row.

#include <array>
#include <cstdint>
#include <vector>

#include "spikestudy/cube/cube.hpp"

namespace spikestudy {

constexpr std::size_t ceil_div(std::size_t dividend, std::size_t divisor) { return (dividend + divisor - 1) / divisor; }

constexpr std::uint32_t slots_per_block = 8;
constexpr std::uint32_t blocks_per_group = 4;
constexpr std::uint32_t lanes_per_group = blocks_per_group * slots_per_block;

/// The weights of one group, in fixed point: two cache lines.
struct alignas(64) GroupWeights {
  std::array<std::int32_t, lanes_per_group> lanes;  ///< 0 in lanes without a synapse.
};

// Block indices are stored in 16 bits.
static_assert(max_neuron_count <= slots_per_block << 16);

/// The constant data of one group.
struct GroupTargets {
  std::array<std::uint16_t, blocks_per_group> block_indices;
  std::uint32_t synapse_mask;  ///< Bit i is set if lane i holds a synapse. LTP is masked with it.
  /// The maximum weight of the group's synapses, in fixed point.
  std::int32_t cap;
};

/// The range of consecutive groups that holds the synapses of one source.
struct SynapseRow {
  std::uint32_t first_group_index = 0;
  std::uint16_t group_count = 0;
  std::uint16_t plastic_group_count = 0;  ///< Equal to `group_count`, or 0 if STDP does not change the row.
};

struct SynapseRows {
  /// Stores the first `synapse_count` synapses of `cube`.
  SynapseRows(const Cube& cube, std::size_t synapse_count);
  /// Copies the weights back into `cube`, which must be the cube that was passed to the constructor.
  void write_weights(Cube& cube) const;

  /// The number of cube neurons, rounded up to a multiple of `lanes_per_group`. The padding slots never fire.
  std::size_t slot_count;
  std::vector<std::uint32_t> source_by_neuron;  ///< Maps a Synapse::pre index to its source index.
  std::vector<SynapseRow> row_by_source;
  /// Indexed by group, as is `weights`. Both end with `slots_per_block` empty groups, because passes read ahead.
  std::vector<GroupTargets> targets;
  std::vector<GroupWeights> weights;

 private:
  /// Fills `row_by_source` and `lane_by_synapse_`. Returns the block indices of all groups, `blocks_per_group` for
  /// each.
  std::vector<std::uint16_t> assign_row_blocks(const Cube& cube);

  /// Per stored synapse: its group index * `lanes_per_group` + its lane.
  std::vector<std::uint32_t> lane_by_synapse_;
};

}  // namespace spikestudy
