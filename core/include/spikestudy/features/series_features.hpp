#pragma once

// The features of the baseline model of a series. docs/series.md defines it.

#include "spikestudy/signal/signal.hpp"

namespace spikestudy {

/// The number of features that compute_series_features() returns for each variable.
extern const std::size_t series_feature_count;
/// Returns the number of multiplications per time point that compute_series_features() needs.
std::size_t count_series_products(std::size_t variable_count);

/// Returns the level, the variability and the lagged correlations of each variable, variable by variable.
std::vector<double> compute_series_features(const Signal& sample);

}  // namespace spikestudy
