#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "spikestudy/cube/parameters.hpp"
#include "spikestudy/geometry/geometry.hpp"
#include "spikestudy/random/random.hpp"

namespace spikestudy {

/// The fixed-point representation of 1, for weights and potentials.
constexpr double weight_unit = 1 << 24;

constexpr std::size_t max_neuron_count = 500'000;

/// build_network() multiplies the weights from an inhibitory neuron by the negative of this factor.
constexpr std::int32_t inhibition_factor = 2;

/// Rounds `value`, whose magnitude must be below 128, to fixed point.
inline std::int32_t to_fixed_point(double value) { return static_cast<std::int32_t>(std::lround(value * weight_unit)); }

struct Synapse {
  /// The index of a cube neuron, or the number of cube neurons plus the index of an input neuron.
  std::uint32_t pre = 0;
  std::uint32_t post = 0;
  /// In fixed point, and at most its cap. It is negative only if `pre` is inhibitory or an input neuron.
  std::int32_t weight = 0;

  std::pair<std::uint32_t, std::uint32_t> get_endpoints() const { return {pre, post}; }
  bool operator==(const Synapse&) const = default;
};

/// The positive fixed-point factors by which a parameter map multiplies one neuron's threshold and leak.
struct NeuronFactors {
  std::int32_t threshold = to_fixed_point(1);
  std::int32_t leak = to_fixed_point(1);

  bool operator==(const NeuronFactors&) const = default;
};

/// The neurons and synapses of a network, before or after training.
struct Cube {
  std::vector<Position> neurons;
  std::vector<bool> inhibitory_flags;  ///< Per neuron.
  std::vector<Position> channels;      ///< Channel c of C feeds the input neurons c and C + c.
  std::vector<Synapse> synapses;       ///< Sorted by `pre`, then `post`, without duplicate pairs.
  std::int32_t cube_cap = 0;           ///< In fixed point.
  std::int32_t input_cap = 0;          ///< In fixed point, after scaling.
  /// The factor, in fixed point, by which build_network() scaled the input weights and their cap to compensate for
  /// fan-in.
  std::int32_t input_scale = to_fixed_point(1);
  std::vector<NeuronFactors> neuron_factors;  ///< Per neuron, or empty without a parameter map.

  /// Returns the number of cube neurons plus input neurons. A `source` below is an index like Synapse::pre.
  std::size_t get_source_count() const { return neurons.size() + 2 * channels.size(); }
  bool is_input(std::size_t source) const { return source >= neurons.size(); }
  bool is_inhibitory(std::size_t source) const { return !is_input(source) && inhibitory_flags[source]; }
  std::size_t get_channel_index(std::size_t input_source) const {
    return (input_source - neurons.size()) % channels.size();
  }
  std::int32_t get_weight_cap(std::size_t source) const { return is_input(source) ? input_cap : cube_cap; }
  bool is_valid_weight(std::size_t source, std::int32_t weight) const {
    return weight <= get_weight_cap(source) && (is_inhibitory(source) || weight >= (is_input(source) ? -input_cap : 0));
  }
  /// Returns whether any input weight is negative, as with mixed inputs. STDP then changes no input weight.
  bool has_signed_inputs() const;
  /// Return the synapses from cube neurons and the synapses from input neurons, respectively.
  std::span<const Synapse> get_cube_synapses() const;
  std::span<const Synapse> get_input_synapses() const;

  bool operator==(const Cube&) const = default;
};

/// Throws an InputError without a location if no cube can be built with `parameters`, or if a potential could overflow
/// for some seed. `channels` may be empty if they are not known yet. The caller must already have validated the range
/// of each field of `parameters`.
void check_cube(const CubeParameters& parameters, std::span<const Position> neurons,
                std::span<const Position> channels = {});

constexpr std::size_t max_unscaled_channel_count = 256;

/// Builds an untrained cube. `channel_ids` has one identifier per channel, such as its name, which selects the
/// channel's random stream.
///
/// The synapses among `neurons` do not depend on the channels. With local inputs, a channel's synapses depend only on
/// its position and identifier, except that with more than `max_unscaled_channel_count` channels, all input weights and
/// their cap are scaled down by fan-in. Throws as check_cube() does, and std::invalid_argument if `channel_ids` and
/// `channels` differ in size. `map_scores` is empty, or the result of compute_map_scores() for `neurons`.
Cube build_network(std::span<const Position> neurons, std::span<const Position> channels,
                   std::span<const std::string> channel_ids, const CubeParameters& parameters, const Random& random,
                   std::span<const double> map_scores = {});

/// Serializes `cube`. docs/method/model.md gives the layout.
std::string serialize_cube(const Cube& cube);
/// Throws an InputError without a location if `blob` is corrupt or has an unsupported version.
Cube deserialize_cube(std::string_view blob);

}  // namespace spikestudy
