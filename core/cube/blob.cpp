#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "spikestudy/common/error.hpp"
#include "spikestudy/cube/cube.hpp"
#include "spikestudy/cube/spikes.hpp"

namespace spikestudy {
namespace {

constexpr std::uint32_t blob_magic = 0x45425543;      // "CUBE"
constexpr std::uint32_t activity_magic = 0x56544341;  // "ACTV"
constexpr std::uint32_t blob_version = 1;
/// The version of a cube with Cube::neuron_factors. Other cubes have version 1, so their blob IDs do not depend on it.
constexpr std::uint32_t mapped_cube_version = 2;

struct BlobHeader {
  std::uint32_t magic, version, neuron_count, channel_count, synapse_count;
  std::int32_t cube_cap, input_cap, input_scale;
};

struct ActivityHeader {
  std::uint32_t magic, version, sample_count, neuron_count, bin_count, step_count;
};

// Arrays are copied in their in-memory representation.
static_assert(std::endian::native == std::endian::little);
static_assert(sizeof(BlobHeader) == 32 && sizeof(Position) == 24 && sizeof(Synapse) == 12 &&
              sizeof(NeuronFactors) == 8);

template <class T>
void append_array(std::string& blob, const std::vector<T>& values) {
  blob.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

[[noreturn]] void throw_corrupt_blob_error() { throw InputError("", "the stored model is corrupt; compute it again"); }

template <class T>
std::vector<T> consume_array(std::string_view& blob, std::size_t count) {
  if (count > blob.size() / sizeof(T)) throw_corrupt_blob_error();
  std::vector<T> values(count);
  blob.remove_prefix(blob.copy(reinterpret_cast<char*>(values.data()), count * sizeof(T)));
  return values;
}

void check_version(std::uint32_t version, std::uint32_t max_version) {
  if (version >= 1 && version <= max_version) return;
  throw InputError("", fmt::format("the stored model has layout version {}, but this program reads version {}; use a "
                                   "newer version of spikestudy",
                                   version, max_version));
}

std::uint32_t get_uint32_size(const auto& values) { return static_cast<std::uint32_t>(values.size()); }

bool has_valid_synapses(const Cube& cube) {
  const auto is_valid = [&](const Synapse& synapse) {
    return synapse.pre < cube.get_source_count() && synapse.post < cube.neurons.size() &&
           cube.is_valid_weight(synapse.pre, synapse.weight);
  };
  return std::ranges::all_of(cube.synapses, is_valid) &&
         std::ranges::adjacent_find(cube.synapses, std::greater_equal{}, &Synapse::get_endpoints) ==
             cube.synapses.end();
}

}  // namespace

std::string serialize_cube(const Cube& cube) {
  std::string blob;
  append_array<BlobHeader>(blob, {{blob_magic, cube.neuron_factors.empty() ? blob_version : mapped_cube_version,
                                   get_uint32_size(cube.neurons), get_uint32_size(cube.channels),
                                   get_uint32_size(cube.synapses), cube.cube_cap, cube.input_cap, cube.input_scale}});
  append_array(blob, cube.neurons);
  append_array(blob, cube.channels);
  append_array(blob, cube.synapses);
  append_array(blob, cube.neuron_factors);
  blob.append(cube.inhibitory_flags.begin(), cube.inhibitory_flags.end());
  return blob;
}

Cube deserialize_cube(std::string_view blob) {
  const BlobHeader header = consume_array<BlobHeader>(blob, 1).front();
  if (header.magic != blob_magic || header.neuron_count > max_neuron_count) throw_corrupt_blob_error();
  check_version(header.version, mapped_cube_version);
  Cube cube{.cube_cap = header.cube_cap, .input_cap = header.input_cap, .input_scale = header.input_scale};
  cube.neurons = consume_array<Position>(blob, header.neuron_count);
  cube.channels = consume_array<Position>(blob, header.channel_count);
  cube.synapses = consume_array<Synapse>(blob, header.synapse_count);
  if (header.version == mapped_cube_version)
    cube.neuron_factors = consume_array<NeuronFactors>(blob, header.neuron_count);
  for (const auto& [threshold, leak] : cube.neuron_factors) {
    if (threshold <= 0 || leak <= 0) throw_corrupt_blob_error();
  }
  cube.inhibitory_flags.assign(blob.begin(), blob.end());
  if (blob.size() != header.neuron_count || !has_valid_synapses(cube)) throw_corrupt_blob_error();
  return cube;
}

std::string serialize_activities(std::span<const Activity> activities) {
  const Activity& first_activity = activities.front();
  std::string blob;
  append_array<ActivityHeader>(
      blob,
      {{activity_magic, blob_version, get_uint32_size(activities), get_uint32_size(first_activity.first_spike_steps),
        static_cast<std::uint32_t>(first_activity.bin_count), static_cast<std::uint32_t>(first_activity.step_count)}});
  for (const Activity& activity : activities) append_array(blob, activity.spike_counts);
  for (const Activity& activity : activities) append_array(blob, activity.first_spike_steps);
  return blob;
}

std::vector<Activity> deserialize_activities(std::string_view blob) {
  const ActivityHeader header = consume_array<ActivityHeader>(blob, 1).front();
  if (header.magic != activity_magic || header.neuron_count == 0 || header.bin_count == 0) throw_corrupt_blob_error();
  check_version(header.version, blob_version);
  std::vector<Activity> activities;
  while (activities.size() < header.sample_count) {
    activities.push_back({header.step_count, header.bin_count,
                          consume_array<std::uint32_t>(blob, std::size_t{header.bin_count} * header.neuron_count)});
  }
  for (Activity& activity : activities)
    activity.first_spike_steps = consume_array<std::int32_t>(blob, header.neuron_count);
  if (!blob.empty()) throw_corrupt_blob_error();
  return activities;
}

}  // namespace spikestudy
