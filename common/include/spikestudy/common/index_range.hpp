#pragma once

#include <cstddef>

#include "spikestudy/common/fields.hpp"

namespace spikestudy {

/// A half-open range [begin, end) of time points, time steps or channels.
struct IndexRange {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
  Fields fields() { return {{"begin", begin}, {"end", end}}; }
};

}  // namespace spikestudy
