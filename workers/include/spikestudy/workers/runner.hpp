#pragma once

#include "spikestudy/scheduler/plan.hpp"
#include "spikestudy/workers/memory_limits.hpp"

namespace spikestudy {

/// Returns this program's algorithm version for the job kind `kind_name`, or 0 if the kind is unknown.
int get_job_kind_version(std::string_view kind_name);

/// Returns a runner for every job kind that a study plans, with a bounded cache of filtered recordings. The runner
/// throws std::logic_error for an unknown kind.
Runner make_runner(const std::vector<InputFile>& files);

}  // namespace spikestudy
