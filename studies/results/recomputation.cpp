#include "recomputation.hpp"

#include <algorithm>
#include <deque>
#include <list>

#include "spikestudy/scheduler/master.hpp"
#include "spikestudy/scheduler/ready_queue.hpp"
#include "spikestudy/scheduler/worker.hpp"

namespace spikestudy {
namespace {

/// The receive timeout for each worker in the polling loop.
constexpr double poll_timeout_s = 1e-4;
constexpr std::size_t max_batch_size = 256;

Batch make_batch(const std::deque<Rerun>& reruns) {
  Batch batch;
  for (const auto& [id, job, inputs] : reruns) {
    auto& item = batch.items.emplace_back(Batch::Item{job.kind, job.parameters, {}, inputs});
    for (const auto& document : job.documents) {
      auto match = std::ranges::find(batch.documents, document->key, &Document::key);
      if (match == batch.documents.end()) match = batch.documents.insert(match, *document);
      item.document_indices.push_back(static_cast<std::uint32_t>(match - batch.documents.begin()));
    }
  }
  return batch;
}

struct Recomputer {
  explicit Recomputer(const std::string& job_program) : worker(job_program) {}

  LocalWorker worker;
  std::deque<Rerun> pending_reruns;  ///< Sent, but not yet reported.

  /// Returns whether a batch was sent.
  bool send_next_batch(const std::function<std::optional<Rerun>()>& get_next_rerun) {
    for (double batch_duration_s = 0; batch_duration_s < batch_target_s && pending_reruns.size() < max_batch_size;) {
      auto rerun = get_next_rerun();
      if (!rerun) break;
      batch_duration_s += pending_reruns.emplace_back(std::move(*rerun)).job.duration_s;
    }
    if (!pending_reruns.empty()) worker.send(0, encode_message(make_batch(pending_reruns)));
    return !pending_reruns.empty();
  }
};

}  // namespace

void recompute_jobs(const std::function<std::optional<Rerun>()>& get_next_rerun, const std::vector<InputFile>& files,
                    const std::string& job_program, int worker_count,
                    const std::function<void(const Rerun&, const JobOutcome&)>& handle_outcome) {
  const FaultPolicy fault_policy;
  std::list<Recomputer> recomputers;
  while (std::ssize(recomputers) < worker_count) recomputers.emplace_back(job_program);
  for (auto& recomputer : recomputers)
    recomputer.worker.send(
        0, encode_message(WorkerSetup{files, fault_policy.hang_timeout_s, fault_policy.heartbeat_timeout_s}));

  const auto poll_recomputer = [&](Recomputer& recomputer) {
    auto received_message = recomputer.worker.receive(poll_timeout_s);
    if (!received_message) return false;
    auto report = decode_message<WorkerReport>(std::move(received_message->payload));
    std::vector<Rerun> finished_reruns;
    while (finished_reruns.size() < report.outcomes.size()) {
      finished_reruns.push_back(std::move(recomputer.pending_reruns.front()));
      recomputer.pending_reruns.pop_front();
    }
    // The worker gets its next jobs first, so that it does not wait for the comparisons.
    const bool has_work = !report.is_idle || recomputer.send_next_batch(get_next_rerun);
    for (std::size_t i = 0; i < finished_reruns.size(); ++i)
      handle_outcome(finished_reruns[i], decode_message<JobOutcome>(std::move(report.outcomes[i])));
    return !has_work;
  };
  while (!recomputers.empty()) recomputers.remove_if(poll_recomputer);
}

}  // namespace spikestudy
