#pragma once

#include "spikestudy/readout/readout.hpp"

namespace spikestudy {

extern const Readout screened_readout;

/// predict_linear() on the features that correlate most with the training targets, which are selected anew for each of
/// `task.target_sets`. The default `penalty` is the number of selected features.
ReadoutPredictions predict_screened(const FeatureMatrix& features, const ReadoutTask& task,
                                    std::optional<double> penalty = {});

ResourceCost estimate_screened_cost(const ReadoutSize& size);

}  // namespace spikestudy
