#pragma once

#include "spikestudy/readout/readout.hpp"

namespace spikestudy {

/// Fits the deSNN output layer on the training rows of `task`, and predicts its test rows.
ReadoutPredictions predict_desnn(const ActivityFeatures& features, const ReadoutTask& task);

}  // namespace spikestudy
