#pragma once

#include <chrono>
#include <optional>
#include <stdexcept>
#include <string>

namespace spikestudy {

/// A peer's heartbeat has timed out. The transport is unusable afterwards.
class PeerLostError : public std::runtime_error {
 public:
  explicit PeerLostError(std::size_t lost_peer_index)
      : std::runtime_error("a process of the run stopped responding"), peer_index(lost_peer_index) {}
  std::size_t peer_index;
};

/// The startup timeout as a multiple of the heartbeat timeout. Starting many ranks takes much longer than a heartbeat.
constexpr double startup_timeout_factor = 10;

/// Returns the time of the monotonic clock in seconds.
inline double get_monotonic_time_s() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// Delivers messages, preserving their order for each peer. The master's peers are the workers; a worker's only peer is
/// the master.
class Transport {
 public:
  struct ReceivedMessage {
    std::size_t peer_index;
    std::string payload;
  };

  virtual ~Transport() = default;

  virtual std::size_t get_peer_count() const = 0;
  /// Sends `payload` without waiting for the peer to receive it.
  virtual void send(std::size_t peer_index, std::string payload) = 0;
  /// Returns the next message, or nullopt if none arrives within `timeout_s`. Throws PeerLostError if a peer times out.
  virtual std::optional<ReceivedMessage> receive(double timeout_s) = 0;
  /// Returns the scheduler's time in seconds. Simulations override it.
  virtual double get_time_s() { return get_monotonic_time_s(); }
};

}  // namespace spikestudy
