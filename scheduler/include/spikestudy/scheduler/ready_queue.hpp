#pragma once

#include <map>
#include <queue>

#include "spikestudy/scheduler/graph.hpp"

namespace spikestudy {

/// The target duration of a batch of short jobs: much longer than a message round trip, and shorter than the commit
/// interval.
constexpr double batch_target_s = 0.25;

/// Assigns ready jobs to workers. Jobs with longer critical paths have priority. Among jobs whose critical paths are
/// within a factor of two, a worker prefers its recent affinities, and different workers start on different affinities.
class ReadyQueue {
 public:
  explicit ReadyQueue(std::size_t worker_count) : recent_affinities_(worker_count) {}

  /// `critical_path_s` is the job's JobGraph::get_critical_path_s().
  void push(JobId id, const Job& job, double critical_path_s);
  bool empty() const { return buckets_.empty(); }
  /// Removes and returns one long job or up to `max_job_count` short ones. The batch is limited further so that jobs
  /// remain for the other workers.
  std::vector<JobId> take_batch(std::size_t worker_index, std::size_t max_job_count);

 private:
  struct BucketKey {
    int priority;  ///< The negated binary exponent of the critical path; lower values run first.
    std::uint64_t affinity;

    auto operator<=>(const BucketKey&) const = default;
  };
  using Entry = std::pair<JobId, float>;  ///< A job and its estimated cost in seconds.
  using BucketMap = std::map<BucketKey, std::priority_queue<Entry, std::vector<Entry>, std::greater<>>>;

  BucketMap::iterator select_bucket(std::size_t worker_index);
  void record_affinity(std::size_t worker_index, std::uint64_t affinity);

  BucketMap buckets_;  ///< Contains no empty bucket.
  std::size_t size_ = 0;
  std::vector<std::vector<std::uint64_t>> recent_affinities_;  ///< Per worker, most recent first.
  /// The last affinity assigned to a worker that had not used it recently.
  std::uint64_t last_new_affinity_ = 0;
};

}  // namespace spikestudy
