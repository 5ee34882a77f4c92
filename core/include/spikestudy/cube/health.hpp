#pragma once

#include <string>

#include "spikestudy/cube/simulation.hpp"

namespace spikestudy {

enum class CubeCondition { healthy, silent, saturated, weights_at_bound };
inline Choices choices(CubeCondition) { return {"healthy", "silent", "saturated", "weights_at_bound"}; }

/// The result of checking a trained cube for degenerate activity or weights. Only a healthy cube gives valid results.
struct CubeHealth {
  CubeCondition condition = CubeCondition::healthy;
  double firing_rate = 0;        ///< Spikes per cube neuron and time step.
  double at_bound_fraction = 0;  ///< The fraction of input weights that are 0 or at their cap.
  std::string advice;            ///< A message with the cause and the parameter to change. Empty if healthy.

  bool is_healthy() const { return condition == CubeCondition::healthy; }
  Fields fields() {
    return {
        {"condition", condition}, {"firing_rate", firing_rate}, {"at_bound", at_bound_fraction}, {"advice", advice}};
  }
};

/// Applies the tests in the section "Health" of docs/method/model.md. `record` and `parameters` are those of the
/// training.
CubeHealth assess_cube_health(const Cube& trained_cube, const TrainingRecord& record, const CubeParameters& parameters);

}  // namespace spikestudy
