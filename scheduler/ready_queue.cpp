#include "spikestudy/scheduler/ready_queue.hpp"

#include <algorithm>
#include <cmath>

namespace spikestudy {
namespace {

constexpr std::size_t max_recent_affinities = 4;
/// Shorter critical paths share one priority, because affinity then matters more than job order.
constexpr double min_critical_path_s = 0.01;

}  // namespace

void ReadyQueue::push(JobId id, const Job& job, double critical_path_s) {
  buckets_[{-std::ilogb(std::max(min_critical_path_s, critical_path_s)), job.affinity}].emplace(
      id, static_cast<float>(job.cost_s));
  ++size_;
}

ReadyQueue::BucketMap::iterator ReadyQueue::select_bucket(std::size_t worker_index) {
  const int top_priority = buckets_.begin()->first.priority;
  for (const auto affinity : recent_affinities_[worker_index]) {
    if (const auto match = buckets_.find({top_priority, affinity}); match != buckets_.end()) return match;
  }
  const auto next_bucket = buckets_.lower_bound({top_priority, last_new_affinity_ + 1});
  return next_bucket != buckets_.end() && next_bucket->first.priority == top_priority ? next_bucket : buckets_.begin();
}

void ReadyQueue::record_affinity(std::size_t worker_index, std::uint64_t affinity) {
  auto& affinities = recent_affinities_[worker_index];
  if (std::erase(affinities, affinity) == 0) last_new_affinity_ = affinity;
  affinities.insert(affinities.begin(), affinity);
  if (affinities.size() > max_recent_affinities) affinities.pop_back();
}

std::vector<JobId> ReadyQueue::take_batch(std::size_t worker_index, std::size_t max_job_count) {
  max_job_count = std::min(max_job_count, 1 + size_ / (2 * recent_affinities_.size()));
  std::vector<JobId> batch;
  for (double batch_cost_s = 0; batch.size() < max_job_count && !empty();) {
    const auto bucket = select_bucket(worker_index);
    const auto [id, job_cost_s] = bucket->second.top();
    batch_cost_s += job_cost_s;
    if (!batch.empty() && batch_cost_s > batch_target_s) break;
    batch.push_back(id);
    record_affinity(worker_index, bucket->first.affinity);
    bucket->second.pop();
    --size_;
    if (bucket->second.empty()) buckets_.erase(bucket);
  }
  return batch;
}

}  // namespace spikestudy
