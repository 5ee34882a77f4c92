#pragma once

#include <optional>
#include <string_view>

namespace spikestudy {

/// Returns the factor that converts `unit` to microvolts, or nullopt if `unit` is not a voltage.
std::optional<double> get_microvolts_per_unit(std::string_view unit);

}  // namespace spikestudy
