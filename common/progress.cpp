#include "spikestudy/common/progress.hpp"

#include <atomic>

namespace spikestudy {
namespace {
std::atomic<std::uint64_t> progress_counter = 0;
}

void report_progress() { progress_counter.fetch_add(1, std::memory_order_relaxed); }

std::uint64_t get_progress_count() { return progress_counter.load(std::memory_order_relaxed); }

}  // namespace spikestudy
