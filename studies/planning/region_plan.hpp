#pragma once

#include "spikestudy/workers/connectivity_jobs.hpp"

namespace spikestudy {

/// The atlas regions that contain neurons.
struct WeightRegions {
  explicit WeightRegions(const RegionLabels& labels);

  /// Returns `config` with the regions as its sites. It retains the follow-up tests that are run at each site.
  WeightAnalysisConfig make_analysis_config(WeightAnalysisConfig config) const;

  std::vector<std::string> names;
  RegionNeurons neuron_indices;
};

}  // namespace spikestudy
