#include "spikestudy/connectivity/weights.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace spikestudy {
namespace {

constexpr std::int64_t bins_per_cap = 20;

/// Sums in integers, so that the order of the synapses does not matter.
class WeightMean {
 public:
  void add(std::int64_t weight) {
    sum_ += weight;
    ++count_;
  }
  void add(const WeightMean& other) {
    sum_ += other.sum_;
    count_ += other.count_;
  }
  bool is_empty() const { return count_ == 0; }
  double get_mean() const { return static_cast<double>(sum_) / weight_unit / static_cast<double>(count_); }

 private:
  std::int64_t sum_ = 0;
  std::size_t count_ = 0;
};

double compute_mean_weight(std::span<const Synapse> synapses) {
  WeightMean mean;
  for (const Synapse& synapse : synapses) mean.add(synapse.weight);
  return mean.get_mean();
}

std::vector<WeightBin> compute_histogram(std::span<const Synapse> synapses, std::int64_t cap,
                                         std::int64_t negative_cap_multiple) {
  const std::int64_t first_bin_index = -negative_cap_multiple * bins_per_cap;
  const auto get_bin_edge = [&](std::int64_t bin_index) {
    return static_cast<double>(bin_index * cap) / bins_per_cap / weight_unit;
  };
  std::vector<WeightBin> bins;
  for (std::int64_t bin_index = first_bin_index; bin_index < bins_per_cap; ++bin_index)
    bins.push_back({get_bin_edge(bin_index), get_bin_edge(bin_index + 1)});
  for (const Synapse& synapse : synapses) {
    const std::int64_t bin_index =
        (synapse.weight + negative_cap_multiple * cap) * bins_per_cap / std::max<std::int64_t>(cap, 1);
    ++bins[std::clamp<std::int64_t>(bin_index, 0, std::ssize(bins) - 1)].count;
  }
  return bins;
}

/// Returns the `max_count` connections with the largest keys. Ties are shuffled, because the index order of the neurons
/// would favour one hemisphere.
template <class GetKey>
std::vector<Connection> select_top_ranked(std::vector<Connection> connections, std::size_t max_count,
                                          const GetKey& get_key) {
  Random(0).shuffle(connections);
  std::ranges::stable_sort(connections, std::greater{}, get_key);
  connections.resize(std::min(max_count, connections.size()));
  return connections;
}

}  // namespace

ModelWeights compute_model_weights(const Cube& cube) {
  return {compute_mean_weight(cube.synapses), compute_mean_weight(cube.get_input_synapses()),
          compute_mean_weight(cube.get_cube_synapses())};
}

std::vector<double> compute_channel_weights(const Cube& cube) {
  std::vector<WeightMean> means(cube.channels.size());
  for (const Synapse& synapse : cube.get_input_synapses())
    means[cube.get_channel_index(synapse.pre)].add(synapse.weight);
  std::vector<double> weights(means.size());
  std::ranges::transform(means, weights.begin(), &WeightMean::get_mean);
  return weights;
}

std::vector<double> compute_region_weights(const Cube& cube, const RegionNeurons& regions) {
  if (regions.empty()) return {};
  std::vector<WeightMean> neuron_means(cube.neurons.size());
  for (const Synapse& synapse : cube.synapses) neuron_means[synapse.post].add(synapse.weight);
  std::vector<double> weights;
  for (const auto& neuron_indices : regions) {
    WeightMean mean;
    for (const auto neuron_index : neuron_indices) mean.add(neuron_means[neuron_index]);
    weights.push_back(mean.is_empty() ? 0 : mean.get_mean());
  }
  return weights;
}

WeightHistograms compute_weight_histograms(const Cube& cube) {
  return {compute_histogram(cube.get_input_synapses(), cube.input_cap, 0),
          compute_histogram(cube.get_cube_synapses(), cube.cube_cap, inhibition_factor)};
}

std::vector<Connection> find_strongest_connections(const Cube& cube, const TrainingRecord& record,
                                                   std::size_t max_count) {
  std::vector<Connection> connections;
  for (const auto& [pre, post, weight] : cube.get_cube_synapses()) {
    const double mean_spike_count =
        std::sqrt(static_cast<double>(record.spike_counts[pre]) * static_cast<double>(record.spike_counts[post]));
    if (weight <= 0 || mean_spike_count == 0) continue;
    const double real_weight = weight / weight_unit;
    connections.push_back(
        {pre, post, real_weight, real_weight * mean_spike_count / static_cast<double>(record.step_count)});
  }
  return select_top_ranked(std::move(connections), max_count, &Connection::rank_value);
}

std::vector<Connection> find_largest_differences(const Cube& reference_cube, const Cube& compared_cube,
                                                 std::size_t max_count) {
  const auto reference_synapses = reference_cube.get_cube_synapses();
  const auto compared_synapses = compared_cube.get_cube_synapses();
  if (!std::ranges::equal(reference_synapses, compared_synapses, {}, &Synapse::get_endpoints,
                          &Synapse::get_endpoints)) {
    throw std::invalid_argument("cannot subtract the weights of cubes with different synapses");
  }
  std::vector<Connection> differences;
  std::vector<WeightMean> neuron_means(compared_cube.neurons.size());
  for (std::size_t i = 0; i < compared_synapses.size(); ++i) {
    const auto [pre, post] = compared_synapses[i].get_endpoints();
    const std::int64_t change = std::int64_t{compared_synapses[i].weight} - reference_synapses[i].weight;
    if (change != 0) differences.push_back({pre, post, static_cast<double>(change) / weight_unit});
    for (const auto neuron : {pre, post}) neuron_means[neuron].add(std::abs(change));
  }
  for (auto& difference : differences) {
    difference.rank_value = (neuron_means[difference.pre].get_mean() + neuron_means[difference.post].get_mean()) / 2;
  }
  return select_top_ranked(std::move(differences), max_count, [](const Connection& connection) {
    return std::pair(std::abs(connection.weight), connection.rank_value);
  });
}

}  // namespace spikestudy
