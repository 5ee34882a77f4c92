#pragma once

#include "spikestudy/cube/cube.hpp"
#include "spikestudy/store/result.hpp"

namespace spikestudy {

/// Returns a content hash that identifies the model, whether or not it is stored.
std::string compute_model_id(const Cube& cube);

/// Adds `cube` to `result` as a blob, unless it is already there. Returns the model ID, which is also the blob's name.
std::string store_model(Result& result, const Cube& cube);

}  // namespace spikestudy
