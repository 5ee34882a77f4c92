#pragma once

// The only code that calls MPI. Programs that use it must link scheduler_mpi.

#include <filesystem>
#include <functional>
#include <memory>

#include "spikestudy/scheduler/transport.hpp"

namespace spikestudy {

/// A Transport that initializes and finalizes MPI, with rank 0 as the master. Sends are non-blocking, and a background
/// thread sends heartbeats.
class MpiTransport : public Transport {
 public:
  /// A peer is considered lost after `heartbeat_timeout_s` without a message. If MPI hangs during initialization or
  /// finalization, SIGALRM terminates the process. `on_heartbeat` is called on the heartbeat thread.
  /// Throws InputError if the launcher belongs to a different MPI implementation, or if MPI lacks thread support.
  MpiTransport(double heartbeat_timeout_s, std::function<void()> on_heartbeat);
  /// Unless close() was called, MPI is not finalized, which makes the launcher terminate all ranks.
  ~MpiTransport() override;

  bool is_master() const;
  std::size_t get_peer_count() const override;
  void send(std::size_t peer_index, std::string payload) override;
  std::optional<ReceivedMessage> receive(double timeout_s) override;

  /// Returns whether every peer has called close().
  bool is_closed() const;
  /// Waits until every peer has called close(), then finalizes MPI. Throws PeerLostError if a peer times out.
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Returns the name and version of the MPI library, such as "Open MPI v4.1.4".
std::string get_mpi_library_version();

/// The main loop of a worker rank: relays messages between the master and a LocalWorker until the master closes the
/// transport.
void run_worker_rank(MpiTransport& master_transport, const std::filesystem::path& job_program);

}  // namespace spikestudy
