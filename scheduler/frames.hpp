#pragma once

// A worker and its job process exchange frames over a socket, which is the job process's standard input.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace spikestudy {

struct Frame {
  enum class Tag : std::uint64_t {
    request,       ///< Sent to the job process: a WorkerSetup or a Batch.
    heartbeat,     ///< The job has made no progress since the previous heartbeat or progress frame.
    progress,      ///< The job has made progress since then.
    outcome,       ///< The outcome of a job; more outcomes follow.
    last_outcome,  ///< The final outcome of the batch.
    crash_outcome  ///< The final outcome of the batch; the process must not be reused.
  };

  Tag tag;
  std::string payload;
};

/// Blocking I/O. These return false or nullopt if the peer has closed the socket or the socket's timeout expires.
bool write_frame(int socket, Frame::Tag tag, std::string_view payload);
std::optional<Frame> read_frame(int socket);

}  // namespace spikestudy
