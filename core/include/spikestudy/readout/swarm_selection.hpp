#pragma once

// Channel selection by binary particle swarm optimisation. docs/method/selection.md defines the method.

#include <memory>

#include "spikestudy/random/random.hpp"
#include "spikestudy/readout/readout_cost.hpp"
#include "spikestudy/readout/readout_task.hpp"
#include "spikestudy/readout/swarm_parameters.hpp"

namespace spikestudy {

/// Selects channels for any number of target sets, which share the correlations of the features. The result is the same
/// on every CPU.
class SwarmSelector {
 public:
  /// `features` has one row per training sample, and `channel_indices` has the channel of each column. Throws
  /// std::invalid_argument unless the features are finite and all channels have the same number of columns.
  SwarmSelector(const FeatureMatrix& features, std::span<const std::size_t> channel_indices);

  /// Returns `count` channel indices in ascending order, or all if there are fewer. `targets` has one class index per
  /// row or, if `class_count` is 0, one regression value; otherwise throws std::invalid_argument.
  std::vector<std::size_t> select_channels(std::span<const double> targets, std::size_t class_count, std::size_t count,
                                           const SwarmParameters& parameters, const Random& random) const;

 private:
  struct Structure;
  std::shared_ptr<const Structure> structure_;
};

struct SwarmProblemSize {
  double sample_count = 0;
  double channel_count = 0;
  double features_per_channel = 1;
  double selected_count = 0;
  double class_count = 0;  ///< 0 for regression.
};

/// Estimates the constructor of SwarmSelector.
ResourceCost estimate_swarm_setup_cost(const SwarmProblemSize& size);
/// Estimates one call of SwarmSelector::select_channels().
double estimate_swarm_search_s(const SwarmProblemSize& size, const SwarmParameters& parameters);

}  // namespace spikestudy
