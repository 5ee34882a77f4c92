#include "synapse_rows.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace spikestudy {
namespace {

/// A neuron's three quantized coordinates and its index, packed from high to low bits, so that comparing two neurons is
/// one integer comparison.
using SortKey = std::uint64_t;
constexpr int index_bits = 19, axis_bits = 15;
constexpr SortKey index_mask = (1 << index_bits) - 1, axis_mask = (1 << axis_bits) - 1;
static_assert(max_neuron_count <= index_mask);

/// Returns the bit offset of `axis` in a SortKey. Axis 0 is the most significant.
constexpr int get_axis_shift(std::size_t axis) { return index_bits + axis_bits * static_cast<int>(2 - axis); }

std::vector<SortKey> make_sort_keys(std::span<const Position> neurons) {
  double max_abs_coordinate = 1;
  for (const Position& neuron : neurons)
    max_abs_coordinate = std::max({max_abs_coordinate, std::abs(neuron.x), std::abs(neuron.y), std::abs(neuron.z)});
  const double scale = axis_mask / 2.0 / max_abs_coordinate;
  std::vector<SortKey> keys(neurons.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    keys[i] = i;
    for (std::size_t axis = 0; axis < position_axes.size(); ++axis) {
      const double coordinate = axis_mask / 2.0 + neurons[i].*position_axes[axis] * scale;
      keys[i] |= static_cast<SortKey>(coordinate > 0 ? static_cast<int>(coordinate) : 0) << get_axis_shift(axis);
    }
  }
  return keys;
}

/// Orders `keys` as the leaves of a k-d tree: splits them near the median of their longest axis, recursively, until
/// each partition is one block. Each level permutes the coordinates in the keys so that the longest axis is the most
/// significant.
void partition_into_blocks(std::span<SortKey> keys) {
  if (keys.size() <= slots_per_block) return;
  std::array<SortKey, 3> min_coordinates{axis_mask, axis_mask, axis_mask}, max_coordinates{};
  for (const SortKey key : keys) {
    for (std::size_t axis = 0; axis < min_coordinates.size(); ++axis) {
      min_coordinates[axis] = std::min(min_coordinates[axis], key >> get_axis_shift(axis) & axis_mask);
      max_coordinates[axis] = std::max(max_coordinates[axis], key >> get_axis_shift(axis) & axis_mask);
    }
  }
  std::array<std::size_t, 3> axes_by_extent{0, 1, 2};
  std::ranges::sort(axes_by_extent, std::greater{},
                    [&](std::size_t axis) { return std::pair(max_coordinates[axis] - min_coordinates[axis], axis); });
  for (SortKey& key : keys) {
    SortKey permuted_key = key & index_mask;
    for (std::size_t axis = 0; axis < min_coordinates.size(); ++axis)
      permuted_key |= (key >> get_axis_shift(axes_by_extent[axis]) & axis_mask) << get_axis_shift(axis);
    key = permuted_key;
  }
  const std::size_t split_index = ceil_div(keys.size(), slots_per_block) / 2 * slots_per_block;
  std::ranges::nth_element(keys, keys.begin() + static_cast<std::ptrdiff_t>(split_index));
  partition_into_blocks(keys.first(split_index));
  partition_into_blocks(keys.subspan(split_index));
}

/// Returns the source index for each Synapse::pre index.
std::vector<std::uint32_t> assign_source_indices(const Cube& cube, std::size_t slot_count) {
  std::vector<SortKey> keys = make_sort_keys(cube.neurons);
  partition_into_blocks(keys);
  std::vector<std::uint32_t> source_by_neuron(cube.get_source_count());
  std::iota(source_by_neuron.begin(), source_by_neuron.end(), slot_count - keys.size());
  for (std::uint32_t slot = 0; slot < keys.size(); ++slot) source_by_neuron[keys[slot] & index_mask] = slot;
  return source_by_neuron;
}

}  // namespace

SynapseRows::SynapseRows(const Cube& cube, std::size_t synapse_count)
    : slot_count(ceil_div(cube.neurons.size(), lanes_per_group) * lanes_per_group),
      source_by_neuron(assign_source_indices(cube, slot_count)),
      row_by_source(slot_count + 2 * cube.channels.size()),
      lane_by_synapse_(synapse_count) {
  const std::vector<std::uint16_t> block_indices = assign_row_blocks(cube);
  targets.resize(block_indices.size() / blocks_per_group + slots_per_block);
  weights.resize(targets.size());
  for (std::size_t neuron_index = 0; neuron_index < source_by_neuron.size(); ++neuron_index) {
    const SynapseRow row = row_by_source[source_by_neuron[neuron_index]];
    for (std::size_t group_index = row.first_group_index; group_index < row.first_group_index + row.group_count;
         ++group_index) {
      std::copy_n(&block_indices[group_index * blocks_per_group], blocks_per_group,
                  targets[group_index].block_indices.begin());
      targets[group_index].cap = cube.get_weight_cap(neuron_index);
    }
  }
  for (std::size_t i = 0; i < lane_by_synapse_.size(); ++i) {
    const std::uint32_t lane = lane_by_synapse_[i];
    weights[lane / lanes_per_group].lanes[lane % lanes_per_group] = cube.synapses[i].weight;
    targets[lane / lanes_per_group].synapse_mask |= 1U << lane % lanes_per_group;
  }
}

std::vector<std::uint16_t> SynapseRows::assign_row_blocks(const Cube& cube) {
  const std::span<const Synapse> synapses = std::span(cube.synapses).first(lane_by_synapse_.size());
  std::vector<std::uint16_t> block_indices(synapses.size() + cube.get_source_count() * blocks_per_group);
  // Per block, its last position in `block_indices`, plus 1. A value of at most `row_start` means that the current row
  // does not contain the block yet.
  std::vector<std::uint32_t> last_position_by_block(slot_count / slots_per_block);
  std::uint32_t position_count = 0;
  const bool has_signed_inputs = cube.has_signed_inputs();
  for (std::size_t i = 0; i < synapses.size();) {
    const std::uint32_t pre = synapses[i].pre, row_start = position_count;
    for (; i < synapses.size() && synapses[i].pre == pre; ++i) {
      const std::uint32_t slot = source_by_neuron[synapses[i].post];
      std::uint32_t& last_position = last_position_by_block[slot / slots_per_block];
      const std::uint32_t is_new_block = last_position <= row_start;  // Avoids an unpredictable branch.
      block_indices[position_count] = static_cast<std::uint16_t>(slot / slots_per_block);
      position_count += is_new_block;
      last_position = std::max(last_position, is_new_block * position_count);
      lane_by_synapse_[i] = (last_position - 1) * slots_per_block + slot % slots_per_block;
    }
    // Pad the row to whole groups with zero weights. The padding uses varying blocks, because repeated additions to one
    // block would form a store-to-load dependency chain.
    for (; position_count % blocks_per_group != 0; ++position_count)
      block_indices[position_count] = static_cast<std::uint16_t>(position_count % last_position_by_block.size());
    const auto group_count = static_cast<std::uint16_t>((position_count - row_start) / blocks_per_group);
    const bool is_constant = cube.is_input(pre) ? has_signed_inputs : cube.is_inhibitory(pre);
    row_by_source[source_by_neuron[pre]] = {row_start / blocks_per_group, group_count,
                                            is_constant ? std::uint16_t{0} : group_count};
  }
  block_indices.resize(position_count);
  return block_indices;
}

void SynapseRows::write_weights(Cube& cube) const {
  for (std::size_t i = 0; i < lane_by_synapse_.size(); ++i) {
    const std::uint32_t lane = lane_by_synapse_[i];
    cube.synapses[i].weight = weights[lane / lanes_per_group].lanes[lane % lanes_per_group];
  }
}

}  // namespace spikestudy
