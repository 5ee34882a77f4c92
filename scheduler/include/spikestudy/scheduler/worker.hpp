#pragma once

#include "spikestudy/scheduler/messages.hpp"
#include "spikestudy/scheduler/process.hpp"
#include "spikestudy/scheduler/transport.hpp"

namespace spikestudy {

/// A Transport whose only peer is a local worker. Jobs run in a long-lived child process, so a job that crashes, hangs
/// or runs out of memory fails only that attempt.
class LocalWorker : public Transport {
 public:
  /// `job_program` is the path of a program that calls serve_jobs().
  explicit LocalWorker(std::filesystem::path job_program);
  ~LocalWorker() override;
  LocalWorker(const LocalWorker&) = delete;
  LocalWorker& operator=(const LocalWorker&) = delete;

  std::size_t get_peer_count() const override { return 1; }
  void send(std::size_t peer_index, std::string payload) override;
  std::optional<ReceivedMessage> receive(double timeout_s) override;

  bool is_busy() const { return is_busy_; }

 private:
  void start_child();
  std::string terminate_child();
  void poll_child(double timeout_s);
  void report_crash(const std::string& message);

  std::filesystem::path job_program_;
  std::optional<WorkerSetup> setup_;
  std::vector<Document> previous_documents_;  ///< Kept here rather than in the child, which may crash.
  std::optional<ChildProcess> child_;
  int socket_ = -1;

  bool is_busy_ = false;
  WorkerReport report_;
  double report_deadline_s_ = 0;
  double since_heartbeat_s_ = 0;
  double since_progress_s_ = 0;
};

/// The main loop of a job process. Returns the process's exit status.
int serve_jobs(const RunnerFactory& make_runner);

}  // namespace spikestudy
