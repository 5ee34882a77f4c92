#pragma once

#include <span>
#include <vector>

#include "spikestudy/readout/readout_task.hpp"

namespace spikestudy {

/// Returns the signal-to-noise ratio of each column over `rows`: |mean 1 - mean 2| / (SD 1 + SD 2). With more than two
/// classes, it is the highest one-vs-rest score. A constant column scores 0. `labels` must have one class index per
/// element of `rows`; otherwise throws std::invalid_argument.
std::vector<double> compute_snr_scores(const FeatureMatrix& features, std::span<const std::size_t> rows,
                                       std::span<const double> labels);

/// Returns the indices of the `count` highest `scores` in ascending order, or all indices if there are fewer. Ties are
/// resolved in favour of the lower index.
std::vector<std::size_t> select_best_features(std::span<const double> scores, std::size_t count);

}  // namespace spikestudy
