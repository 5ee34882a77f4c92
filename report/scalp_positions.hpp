#pragma once

#include "spikestudy/common/table.hpp"

namespace spikestudy::report {

/// Undoes the scaling by which the planner fits channels into a box, as it would distort a scalp map.
/// `channel_positions` ends with the columns channel, x, y and z, and each subset's rows are consecutive.
Table restore_scalp_positions(Table channel_positions);

}  // namespace spikestudy::report
