#pragma once

#include <compare>

#include "spikestudy/common/fields.hpp"

namespace spikestudy {

/// The search effort of SwarmSelector.
struct SwarmParameters {
  std::size_t particle_count = 20;
  std::size_t iteration_count = 30;

  auto operator<=>(const SwarmParameters&) const = default;

  Fields fields() {
    return {{"particles", particle_count, "For `swarm`: the number of particles.", between(2, 1000), true},
            {"iterations", iteration_count,
             "For `swarm`: the number of updates of each particle. With 0, the best initial particle is selected.",
             between(0, 10000), true}};
  }
};

}  // namespace spikestudy
