#pragma once

#include <algorithm>
#include <type_traits>
#include <vector>

namespace spikestudy {

/// Appends `value` to `values` unless they contain it. Takes linear time, so it suits short lists.
template <class T>
void append_unique(std::vector<T>& values, std::type_identity_t<T> value) {
  if (std::ranges::find(values, value) == values.end()) values.push_back(std::move(value));
}

}  // namespace spikestudy
