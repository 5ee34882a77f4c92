#pragma once

#include <functional>

#include "spikestudy/scheduler/messages.hpp"
#include "spikestudy/store/records.hpp"

namespace spikestudy {

/// A stored job with the values of its inputs.
struct Rerun {
  std::int64_t id = 0;
  JobRecord job;
  std::vector<std::string> inputs;
};

/// Runs jobs from `get_next_rerun` in `worker_count` local `job_program` processes, until it returns std::nullopt.
/// Each job gets one attempt, and its outcome is passed to `handle_outcome`.
void recompute_jobs(const std::function<std::optional<Rerun>()>& get_next_rerun, const std::vector<InputFile>& files,
                    const std::string& job_program, int worker_count,
                    const std::function<void(const Rerun&, const JobOutcome&)>& handle_outcome);

}  // namespace spikestudy
