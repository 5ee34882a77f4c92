#pragma once

#include <cstdint>

namespace spikestudy {

/// Increments the process's progress counter, which takes a few nanoseconds. Long computations must call it
/// periodically, for example once per sample: a job is considered hung when the calls stop, regardless of its total run
/// time.
void report_progress();

/// Returns the number of report_progress() calls in this process. Thread-safe.
std::uint64_t get_progress_count();

}  // namespace spikestudy
