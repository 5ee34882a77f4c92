#pragma once

#include "spikestudy/statistics/max_f_test.hpp"

#include <cmath>

namespace spikestudy {

/// Converts a partial eta squared, of either sign, to F.
inline double convert_eta2_to_f(double eta2, double df1, double df2) {
  return std::abs(eta2) / (1 - std::abs(eta2)) * df2 / df1;
}

/// Finds the clusters in results of EffectModel::compute_signed_eta2().
class ClusterFinder {
 public:
  /// `effect` gives the degrees of freedom and the threshold. `adjacency` must outlive this object.
  ClusterFinder(const Adjacency& adjacency, const MaxFEffect& effect);

  /// Returns the clusters by descending mass, without their p values.
  std::vector<VariableCluster> find_clusters(std::span<const double> signed_eta2);
  /// Returns 0 if there is no cluster.
  double find_max_mass(std::span<const double> signed_eta2);

 private:
  /// Calls `visitor(mass)` for each cluster, with its variables in `members_`.
  template <class Visitor>
  void visit_clusters(std::span<const double> signed_eta2, const Visitor& visitor);

  const Adjacency& adjacency_;
  double df1_;
  double df2_;
  double threshold_eta2_;
  std::vector<int> unvisited_signs_;  ///< Per variable. 0 if it is below the threshold or already in a cluster.
  std::vector<std::size_t> members_;
};

}  // namespace spikestudy
