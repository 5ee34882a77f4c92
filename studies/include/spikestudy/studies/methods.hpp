#pragma once

#include <vector>

#include "spikestudy/common/method.hpp"

namespace spikestudy {

/// The registered methods of one extension point.
struct MethodGroup {
  std::string_view key;    ///< The study-file key that selects among them, or `format`.
  std::string_view title;  ///< The heading in the reference page.
  std::vector<MethodInfo> methods;
};

/// Returns all extension points, for the reference page and the report.
std::vector<MethodGroup> list_method_groups();

}  // namespace spikestudy
