// Measures the worker utilization that the real master and store sustain with many workers. The workers and the clock
// are simulated. The master's time is real, plus a fixed cost per message and per sync of a commit.

#include "toy/simulated_cluster.hpp"

#include <fmt/format.h>

#include "support/files.hpp"
#include "toy/toy.hpp"

int main() {
  using namespace spikestudy::test;
  constexpr double sync_s = 0.020;
  constexpr int syncs_per_commit = 4;
  constexpr int jobs_per_worker = 100;
  constexpr std::size_t document_bytes = 50'000;  // The approximate size of a list of 500 samples.

  fmt::print("workers  job (s)  busy (%)  jobs/s\n");
  for (const auto& [worker_count, job_s] :
       {std::pair(1024, 10.0), {1024, 1.0}, {1024, 0.25}, {1024, 0.01}, {4096, 1.0}}) {
    const TemporaryDirectory directory;
    SimulatedCluster cluster({.worker_count = static_cast<std::size_t>(worker_count),
                              .mean_job_s = job_s,
                              .message_cost_s = 10e-6,
                              .commit_cost_s = syncs_per_commit * sync_s,
                              .adds_real_time = true});
    const ToyStudy study{
        .job_count = jobs_per_worker * worker_count, .round_count = 0, .padding = std::string(document_bytes, '-')};
    const auto result = cluster.run(plan_toy_study(study), directory / "store");
    fmt::print("{:7}  {:7}  {:8.1f}  {:6.0f}\n", worker_count, job_s, 100 * cluster.get_busy_fraction(),
               result.progress.jobs_per_s);
  }
}
