#include "spikestudy/connectivity/adjusted_weights.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "spikestudy/cube/training_subset.hpp"

namespace spikestudy {
namespace {

constexpr std::size_t min_shuffle_count = 32;

std::size_t count_shuffled_models(std::size_t slice_count) {
  return (min_shuffle_count + slice_count - 1) / slice_count;
}

/// The bias is an average over permutations, so it needs many short slices rather than many time steps.
std::vector<SampleSlice> select_shuffled_slices(std::span<const std::size_t> step_counts,
                                                const CubeParameters& parameters) {
  constexpr std::size_t min_slice_limit = 1024;
  const std::size_t max_step_count = parameters.get_step_limit().value_or(std::numeric_limits<std::size_t>::max()) / 4;
  return select_slices(step_counts, max_step_count,
                       std::max(max_step_count / (2 * min_shuffle_count), min_slice_limit));
}

/// Permutes the channels of `sample`. Each permutation is uniformly random, but each cycle of `channel_count`
/// consecutive values of `shuffle_index` forms a Latin square: it maps every channel to every position once. No
/// position therefore receives the most active channels more often than another.
Spikes shuffle_channels(Spikes sample, std::size_t channel_count, std::size_t shuffle_index, const Random& random) {
  Random cycle_random = random.fork(shuffle_index / channel_count);
  const std::vector<std::size_t> channel_offsets = cycle_random.draw_permutation(channel_count);
  const std::vector<std::size_t> destination_channels = cycle_random.draw_permutation(channel_count);
  std::vector<std::uint32_t> input_mapping(2 * channel_count);
  for (std::size_t input = 0; input < input_mapping.size(); ++input) {
    const std::size_t channel = input % channel_count;
    input_mapping[input] = static_cast<std::uint32_t>(
        input - channel + destination_channels[(channel_offsets[channel] + shuffle_index) % channel_count]);
  }
  for (std::uint32_t& input : sample.neurons) input = input_mapping[input];
  return sample;
}

/// The pattern of weights that models trained on shuffled channels have in common.
class GeometricBias {
 public:
  void add_shuffled_model(std::span<const double> weights) {
    sums_.resize(weights.size());
    std::ranges::transform(sums_, weights, sums_.begin(), std::plus{});
    ++model_count_;
  }

  /// Returns `weights` minus the pattern, whose mean is 0.
  std::vector<double> subtract_from(std::vector<double> weights) const {
    const double mean = std::accumulate(sums_.begin(), sums_.end(), 0.0) / static_cast<double>(sums_.size());
    for (std::size_t i = 0; i < sums_.size(); ++i) weights[i] -= (sums_[i] - mean) / model_count_;
    return weights;
  }

 private:
  std::vector<double> sums_;
  double model_count_ = 0;
};

/// Returns the bias of the channel weights and that of the region weights.
std::pair<GeometricBias, GeometricBias> estimate_geometric_bias(const Cube& untrained_cube,
                                                                const SpikeStream& all_samples,
                                                                const CubeParameters& parameters, const Random& random,
                                                                const RegionNeurons& regions) {
  const std::size_t channel_count = untrained_cube.channels.size();
  if (all_samples.step_counts.empty() || channel_count == 0) return {};
  GeometricBias channel_bias;
  GeometricBias region_bias;
  const auto samples = make_slice_stream(all_samples, select_shuffled_slices(all_samples.step_counts, parameters));
  const std::size_t sample_count = samples.step_counts.size();
  const std::size_t model_count = count_shuffled_models(sample_count);
  for (std::size_t model_index = 0; model_index < model_count; ++model_index) {
    const auto read_shuffled_chunk = [&](std::size_t sample_index, IndexRange steps, Spikes& buffer) -> const Spikes& {
      return buffer = shuffle_channels(samples.read_chunk(sample_index, steps, buffer), channel_count,
                                       model_index * sample_count + sample_index, random);
    };
    Cube cube = untrained_cube;
    train_cube(cube, SpikeStream{samples.step_counts, read_shuffled_chunk}, parameters);
    channel_bias.add_shuffled_model(compute_channel_weights(cube));
    region_bias.add_shuffled_model(compute_region_weights(cube, regions));
  }
  return {channel_bias, region_bias};
}

}  // namespace

std::size_t count_shuffled_steps(std::span<const std::size_t> step_counts, const CubeParameters& parameters) {
  const auto slices = select_shuffled_slices(step_counts, parameters);
  std::size_t step_count = 0;
  for (const auto& slice : slices) step_count += count_shuffled_models(slices.size()) * slice.steps.size();
  return step_count;
}

ConnectivityModel train_connectivity_model(const Cube& untrained_cube, const SpikeStream& samples,
                                           const CubeParameters& parameters, const Random& random,
                                           const RegionNeurons& regions) {
  ConnectivityModel model{.cube = untrained_cube};
  model.record = train_cube(model.cube, samples, parameters);
  model.weights = compute_channel_weights(model.cube);
  model.region_weights = compute_region_weights(model.cube, regions);
  const auto [channel_bias, region_bias] =
      estimate_geometric_bias(untrained_cube, samples, parameters, random, regions);
  model.adjusted_weights = channel_bias.subtract_from(model.weights);
  model.adjusted_region_weights = region_bias.subtract_from(model.region_weights);
  return model;
}

}  // namespace spikestudy
