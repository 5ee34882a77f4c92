#include "cluster_finder.hpp"

#include <algorithm>
#include <utility>

namespace spikestudy {

ClusterFinder::ClusterFinder(const Adjacency& adjacency, const MaxFEffect& effect)
    : adjacency_(adjacency),
      df1_(static_cast<double>(effect.df1)),
      df2_(static_cast<double>(effect.df2)),
      threshold_eta2_(effect.threshold_f * df1_ / (effect.threshold_f * df1_ + df2_)),
      unvisited_signs_(adjacency.size()) {}

template <class Visitor>
void ClusterFinder::visit_clusters(std::span<const double> signed_eta2, const Visitor& visitor) {
  std::ranges::transform(signed_eta2.first(adjacency_.size()), unvisited_signs_.begin(), [&](double eta2) {
    return static_cast<int>(eta2 > threshold_eta2_) - static_cast<int>(eta2 < -threshold_eta2_);
  });
  for (std::size_t first = 0; first < adjacency_.size(); ++first) {
    if (unvisited_signs_[first] == 0) continue;
    const int sign = std::exchange(unvisited_signs_[first], 0);
    members_.assign(1, first);
    double mass = 0;
    // NOLINTNEXTLINE(modernize-loop-convert): the loop appends to members_.
    for (std::size_t i = 0; i < members_.size(); ++i) {
      const double f = convert_eta2_to_f(signed_eta2[members_[i]], df1_, df2_);
      mass += df1_ == 1 ? std::sqrt(f) : f;
      for (const std::size_t neighbor : adjacency_[members_[i]]) {
        if (unvisited_signs_[neighbor] != sign) continue;
        unvisited_signs_[neighbor] = 0;
        members_.push_back(neighbor);
      }
    }
    visitor(mass);
  }
}

std::vector<VariableCluster> ClusterFinder::find_clusters(std::span<const double> signed_eta2) {
  std::vector<VariableCluster> clusters;
  visit_clusters(signed_eta2, [&](double mass) { clusters.push_back({members_, mass}); });
  std::ranges::stable_sort(clusters, std::greater(), &VariableCluster::mass);
  return clusters;
}

double ClusterFinder::find_max_mass(std::span<const double> signed_eta2) {
  double max_mass = 0;
  visit_clusters(signed_eta2, [&](double mass) { max_mass = std::max(max_mass, mass); });
  return max_mass;
}

}  // namespace spikestudy
