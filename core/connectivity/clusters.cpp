#include "spikestudy/connectivity/clusters.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>
#include <map>

#include "spikestudy/common/progress.hpp"

namespace spikestudy {
namespace {

constexpr double spreading_factor = 0.99;
/// Scores within this relative tolerance are tied, so that CPU-dependent rounding does not affect the assignment.
constexpr double tie_tolerance = 1e-9;

using SparseMatrix = Eigen::SparseMatrix<double>;

/// Returns the symmetric matrix of spikes transmitted between each pair of nodes. The nodes are the neurons, followed
/// by the channels.
SparseMatrix build_spike_matrix(const Cube& cube, const TrainingRecord& record) {
  std::vector<Eigen::Triplet<double>> entries;
  for (const Synapse& synapse : cube.synapses) {
    const auto spike_count = static_cast<double>(record.spike_counts[synapse.pre]);
    if (spike_count == 0) continue;
    const std::size_t node_index =
        cube.is_input(synapse.pre) ? cube.neurons.size() + cube.get_channel_index(synapse.pre) : synapse.pre;
    entries.emplace_back(node_index, synapse.post, spike_count);
    entries.emplace_back(synapse.post, node_index, spike_count);
  }
  const auto node_count = std::ssize(cube.neurons) + std::ssize(cube.channels);
  SparseMatrix spike_matrix(node_count, node_count);
  spike_matrix.setFromTriplets(entries.begin(), entries.end());
  return spike_matrix;
}

/// Returns I - `spreading_factor` * D^(-1/2) A D^(-1/2), where A is `spike_matrix` and D is the diagonal matrix of its
/// row sums.
SparseMatrix build_spreading_system(const SparseMatrix& spike_matrix) {
  const Eigen::VectorXd scale =
      (spike_matrix * Eigen::VectorXd::Ones(spike_matrix.cols())).cwiseMax(1).cwiseSqrt().cwiseInverse();
  SparseMatrix identity(spike_matrix.rows(), spike_matrix.cols());
  identity.setIdentity();
  const SparseMatrix normalized_matrix = scale.asDiagonal() * spike_matrix * scale.asDiagonal();
  return identity - spreading_factor * normalized_matrix;
}

}  // namespace

NeuronClusters compute_neuron_clusters(const Cube& cube, const TrainingRecord& record) {
  const SparseMatrix system = build_spreading_system(build_spike_matrix(cube, record));
  const Eigen::SimplicialLDLT<SparseMatrix> solver(system);
  NeuronClusters clusters(cube.neurons.size());
  std::vector<double> max_scores(cube.neurons.size());
  for (std::size_t channel = 0; channel < cube.channels.size(); ++channel) {
    const Eigen::VectorXd seed_labels =
        Eigen::VectorXd::Unit(system.rows(), static_cast<Eigen::Index>(clusters.size() + channel));
    const Eigen::VectorXd scores = solver.solve(seed_labels);
    for (Eigen::Index neuron = 0; neuron < std::ssize(clusters); ++neuron) {
      if (scores[neuron] <= max_scores[neuron] * (1 + tie_tolerance)) continue;
      max_scores[neuron] = scores[neuron];
      clusters[neuron] = channel;
    }
    report_progress();
  }
  return clusters;
}

std::vector<ClusterInteraction> compute_interaction_network(const Cube& cube, const TrainingRecord& record,
                                                            const NeuronClusters& clusters) {
  struct Traffic {
    std::uint64_t spike_count = 0;
    double synapse_count = 0;
  };
  std::map<std::pair<std::size_t, std::size_t>, Traffic> traffic_by_cluster_pair;
  for (const Synapse& synapse : cube.get_cube_synapses()) {
    const auto& pre_cluster = clusters[synapse.pre];
    const auto& post_cluster = clusters[synapse.post];
    if (!pre_cluster || !post_cluster || pre_cluster == post_cluster) continue;
    Traffic& traffic = traffic_by_cluster_pair[std::minmax(*pre_cluster, *post_cluster)];
    traffic.spike_count += record.spike_counts[synapse.pre];
    ++traffic.synapse_count;
  }
  std::vector<ClusterInteraction> network;
  network.reserve(traffic_by_cluster_pair.size());
  for (const auto& [pair, traffic] : traffic_by_cluster_pair) {
    network.push_back({pair.first, pair.second, traffic.spike_count,
                       static_cast<double>(traffic.spike_count) / traffic.synapse_count});
  }
  return network;
}

}  // namespace spikestudy
